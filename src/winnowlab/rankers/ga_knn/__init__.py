"""GA/KNN: a genetic `search` for subsets of high `fitness`."""
