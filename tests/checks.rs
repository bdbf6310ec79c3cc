//! Resources that check a cluster and leave nothing in it.
