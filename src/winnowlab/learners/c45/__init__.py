"""C4.5 release 8 (Quinlan 1993, 1996): choosing splits, growing, pruning and predicting."""
