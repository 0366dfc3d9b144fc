from evaluation.conftest import _in_an_empty_folder, config, mini, run  # noqa: F401
