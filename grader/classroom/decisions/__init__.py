"""The teacher's decisions, in plain files beside the results. A batch never changes them."""
