"""What C4.5 and RIPPER share. Both test one column at a time, on ever fewer rows."""
