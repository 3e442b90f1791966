"""The random forest: `learner` drives it, `trees` grows it, `buckets`, `cuts` and `parting` split a node."""
