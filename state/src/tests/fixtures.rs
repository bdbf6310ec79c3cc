//! The fixtures are never regenerated: each stands for what users have on their disks.

use hullform_model::plan::Action;

use super::*;
use crate::{export, log, plan_file};

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn passphrase() -> Passphrase {
    Passphrase::new("fixture")
}

/// `y` is only in the journal.
fn expected() -> Vec<Entry> {
    let mut expected = samples();
    expected.insert(1, object("y"));
    expected
}

#[tokio::test]
async fn every_format_of_the_folder_opens_whole_and_can_be_written_to() {
    for name in ["state-1", "state-2", "state-2-encrypted", "state-3"] {
        let passphrase = name.ends_with("encrypted").then(passphrase);
        let (dir, store) = store();
        let store = store.with_passphrase(passphrase);
        crate::fs::copy_tree(&fixture(name), dir.path()).unwrap();
        assert_eq!(entries(&store).await, expected(), "{name}");
        write(&store, vec![Entry::Output("none".into(), None)]).await;
        assert_eq!(entries(&store).await, expected(), "{name}");
        let journal = fs::read(dir.path().join("journal")).unwrap();
        assert_eq!(log::format(&journal).ok(), Some(3), "{name}");
        let history = store.history().await.unwrap();
        assert!(history.len() > 1 && history.iter().all(|version| version.state.is_some()));
    }
}

#[test]
fn every_format_of_the_blob_opens_whole() {
    for name in ["blob-2", "blob-2-encrypted", "blob-3"] {
        let replayed = log::replay(&fs::read(fixture(name)).unwrap(), Some(&passphrase())).unwrap();
        assert_eq!(replayed.state.entries().collect::<Vec<_>>(), expected(), "{name}");
    }
}

#[test]
fn nothing_is_appended_under_the_head_of_an_older_format() {
    let is_folded = |name| {
        let log = fs::read(fixture(name)).unwrap();
        let snapshot: Vec<_> = crate::line::split(&log).take(1 + samples().len()).collect();
        log::replay(&snapshot.concat(), None).unwrap().is_folded
    };
    assert_eq!(["blob-2", "blob-3"].map(is_folded), [false, true]);
}

#[test]
fn format_1_of_the_export_opens_and_is_written_back_the_same() {
    let state = export::read("it", &fs::read(fixture("export-1.json")).unwrap()).unwrap();
    assert_eq!(state.entries().collect::<Vec<_>>(), expected());
    assert_eq!(export::read("it", export::write(&state).as_bytes()).unwrap(), state);
}

#[test]
fn every_format_of_a_plan_opens_and_is_written_back_the_same() {
    let passphrase = Some(&passphrase());
    for name in ["plan-1", "plan-2", "plan-2-encrypted"] {
        let saved = plan_file::read(&fixture(name), passphrase).unwrap();
        let plan = &saved.plan;
        let actions: Vec<_> = plan.changes.iter().map(|change| change.action).collect();
        assert_eq!(actions, [Action::Replace, Action::Delete, Action::Update]);
        assert!(
            plan.variables["secret"].is_sensitive() && plan.changes[0].after.get("id").is_unknown()
        );
        assert_eq!(saved.backend.contains_key("key"), name != "plan-1");

        let copy = tempfile::tempdir().unwrap();
        plan_file::write(&copy.path().join("plan"), saved.clone(), passphrase).unwrap();
        assert_eq!(plan_file::read(&copy.path().join("plan"), passphrase).unwrap(), saved);
    }
}
