"""The instructor's side of NMS Lab."""
