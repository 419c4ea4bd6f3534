"""What `prune` and `forget` delete or rewrite."""
