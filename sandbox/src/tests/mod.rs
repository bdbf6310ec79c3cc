//! The sandbox as its users meet it: a daemon, HTTPS, and the real `helm` and `kubectl`.

mod cluster_rules;
mod clusters;
mod compute;
mod conditions;
mod downloads;
mod entra;
mod kaito;
mod lifecycle;
mod networks;
mod provisioning;
mod resource_manager;
mod services;
mod support;
mod tools;
