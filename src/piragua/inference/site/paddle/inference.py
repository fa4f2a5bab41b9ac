from piragua.inference import *  # noqa: F403
