//! The binary, as its users run it: against the sandbox, the real API server and the real helm.

mod adoption;
mod azure;
mod backend;
mod backend_changes;
mod bad_input;
mod canary;
mod canary_servers;
mod capacity;
mod chart_sources;
mod checks;
mod clusters;
mod commands;
mod connections;
mod counts;
mod crds;
mod credentials;
mod doctor;
mod documents;
mod drift;
mod encryption;
mod fmt;
mod gpu_operator;
mod guards;
mod helm_process;
mod help;
mod hypershift;
mod interrupts;
mod kaito;
mod kaito_modes;
mod karpenter;
mod kills;
mod manual;
mod markdown;
mod modules;
mod nap;
mod nap_migration;
mod network;
mod object_edits;
mod object_fields;
mod object_identity;
mod object_replacements;
mod objects;
mod plan_json;
mod provisioners;
mod random_kills;
mod recovery;
mod release_life;
mod release_mishaps;
mod releases;
mod rules;
mod saved_plans;
mod stores;
mod stores_blob;
mod stores_commands;
mod stores_locks;
mod story;
mod support;
#[cfg(feature = "reference-data")]
mod typed;
mod unattended;
mod unreliable_azure;
mod waits;

/// A file that is missing from the list above would pass without ever running.
#[test]
fn every_file_is_a_module() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(module) = name.strip_suffix(".rs").filter(|module| *module != "main") {
            assert!(include_str!("main.rs").contains(&format!("mod {module};")), "{name}");
        }
    }
}
