//! Resources that live only in state.
