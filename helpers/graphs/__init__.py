"""Reading and running any compiled graph: the ground that `review`, the views and approvals share."""
