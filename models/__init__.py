"""Networks and losses as plain torch modules. Crops are (N, H, W, 3) uint8 RGB."""
