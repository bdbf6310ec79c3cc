//! Nodes, quota, cost and disruption in a plan.
