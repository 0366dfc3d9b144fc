"""riders: guilds of heroes and a mount race to finish quests on a grid."""
