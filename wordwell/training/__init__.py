"""From token ids to a model folder: sampling, kernels, the trainer and the tuner."""
