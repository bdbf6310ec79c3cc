//! A local Azure with real Kubernetes control planes.
