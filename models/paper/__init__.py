"""The networks of the RCT and SPLT papers, at their published sizes."""
