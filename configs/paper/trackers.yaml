# The tracker options that a bundle carries, under the network that they were chosen for.
settings:
  regressor:
    splt: {loop: paper}
  siamfc:
    rct: {cooperation: relay, interpolation: linear, patch_side: 150}
loops: [paper]
# How many validation frames `train all` can afford to track per minute of its budget.
validation_frames_per_minute: 3
