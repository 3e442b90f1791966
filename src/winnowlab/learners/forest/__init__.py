"""The random forest: `learner` drives it, `trees` grows it, `cuts` and `buckets` find each node's split."""
