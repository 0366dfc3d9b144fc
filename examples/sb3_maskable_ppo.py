"""Stock MaskablePPO learns royale. Then: stormenv evaluate royale_sb3.zip --game royale --players 2 --trust"""

from sb3_contrib import MaskablePPO

from stormagents import SeatVecEnv

env = SeatVecEnv("royale", 256, num_players=2, opponents="random")
model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=512, n_epochs=3, learning_rate=1e-3, gamma=1, verbose=1)
model.learn(200_000)
model.save("royale_sb3.zip")
