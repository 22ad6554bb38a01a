# The tracker options that a bundle carries, under the network that they were chosen for.
settings:
  regressor:
    splt:
      loop: steady
      min_score: 0.1
      windows_per_frame: 2
      k: 1
      window: 0.4
      scale_penalty: 0.15
      size_rate: 0.5
      size_memory: 0.5
# The loops that export tries on the validation videos. The first stays unless another is
# clearly better.
loops: [steady, released, paper]
# How many validation frames `train all` can afford to track per minute of its budget.
validation_frames_per_minute: 200
