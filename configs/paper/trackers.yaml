# The tracker options that a bundle carries, under the network that they were chosen for.
settings:
  regressor:
    splt: {loop: paper}
loops: [paper]
