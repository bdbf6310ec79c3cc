//! The sandbox as its users meet it: a daemon, HTTPS, and the real `helm` and `kubectl`.

mod clusters;
mod downloads;
mod kaito;
mod lifecycle;
mod resource_manager;
mod support;
