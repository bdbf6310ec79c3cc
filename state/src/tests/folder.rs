use hullform_model::store::State;

use super::*;
use crate::{line, log};

/// The folder as a kill would leave it, with these appends made.
async fn killed_after(appends: Vec<Vec<Entry>>) -> (TempDir, Store) {
    let (dir, store) = store();
    write(&store, vec![object("old")]).await;
    let lock = lock(&store).await;
    for entries in appends {
        lock.append(entries).await.unwrap();
    }
    lock.abandon().await;
    (dir, store)
}

#[tokio::test]
async fn reading_changes_nothing() {
    let (dir, store) = store();
    assert_eq!(store.read().await.unwrap(), State::default());
    assert!(contents(dir.path()).is_empty());

    write(&store, samples()).await;
    let before = contents(dir.path());
    assert_eq!(entries(&store).await, samples());
    assert_eq!(contents(dir.path()), before);
}

#[tokio::test]
async fn a_torn_last_append_is_dropped_whole_and_the_rest_is_kept() {
    for cut in [0, 1, 20, 300] {
        let (dir, store) =
            killed_after(vec![vec![object("p")], vec![object("q"), object("r")]]).await;
        let journal = fs::read(dir.path().join("journal")).unwrap();
        fs::write(dir.path().join("journal"), &journal[..journal.len() - cut]).unwrap();
        let kept = if cut == 0 { 4 } else { 2 };
        assert_eq!(entries(&store).await.len(), kept);
        write(&store, vec![object("z")]).await;
        assert_eq!(entries(&store).await.len(), kept + 1);
    }
}

#[tokio::test]
async fn damage_is_never_taken_for_an_empty_state() {
    fn edit_journal(dir: &Path, edit: fn(&str) -> String) {
        fs::write(dir.join("journal"), edit(&fs::read_to_string(dir.join("journal")).unwrap()))
            .unwrap();
    }
    let harms: [fn(&Path); 10] = [
        |dir| fs::remove_dir_all(dir.join("db")).unwrap(),
        |dir| fs::write(dir.join("db/db"), "").unwrap(),
        |dir| fs::write(dir.join("db/conf"), "garbage").unwrap(),
        |dir| fs::remove_file(dir.join("journal")).unwrap(),
        |dir| fs::remove_file(dir.join("journal")).and(fs::remove_dir_all(dir.join("db"))).unwrap(),
        |dir| {
            fs::remove_dir_all(dir.join("db")).and_then(|()| fs::write(dir.join("db"), "")).unwrap()
        },
        |dir| edit_journal(dir, |text| text.replace("t.q", "t.Q")),
        |dir| edit_journal(dir, |_| String::new()),
        |dir| edit_journal(dir, |text| text.replace("t.p", "t.P")),
        |dir| {
            edit_journal(dir, |text| {
                text.split_inclusive('\n').filter(|line| !line.contains("t.p")).collect()
            })
        },
    ];
    for (number, harm) in harms.into_iter().enumerate() {
        let (dir, store) = killed_after(vec![vec![object("p")], vec![object("q")]]).await;
        harm(dir.path());
        match store.read().await {
            Ok(state) => assert_eq!(state.objects.len(), 3, "harm {number} lost objects"),
            Err(error) => {
                assert!(error.summary.contains("is damaged"), "harm {number}: {error}");
                assert!(store.try_lock(&claim()).await.is_err(), "harm {number}");
            }
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_to_a_folder_that_is_not_mounted_is_no_empty_state() {
    let dir = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(dir.path().join("volume"), dir.path().join("state")).unwrap();
    let error = Store::local(dir.path().join("state")).read().await.unwrap_err();
    assert!(error.detail.contains("a link"), "{error}");
}

#[tokio::test]
async fn a_rewrite_that_was_killed_counts_and_is_finished() {
    let (dir, store) = killed_after(vec![vec![object("p")]]).await;
    let state = store.read().await.unwrap();
    fs::write(dir.path().join("next"), log::snapshot(&state, None).0).unwrap();
    fs::write(dir.path().join(".unfinished-x"), "half a secret").unwrap();
    fs::remove_file(dir.path().join("db/db")).unwrap();
    assert_eq!(store.read().await.unwrap(), state);

    write(&store, vec![object("q")]).await;
    assert_eq!(entries(&store).await.len(), 3);
    assert!(!dir.path().join("next").exists() && !holds(dir.path(), "half a secret"));
}

#[tokio::test]
async fn a_long_journal_is_folded_while_the_run_goes_on() {
    let (dir, mut store) = store();
    store.longest_journal = 3;
    let lock = lock(&store).await;
    for count in 1..=8 {
        lock.append(vec![object(&format!("n{count}"))]).await.unwrap();
        assert_eq!(entries(&store).await.len(), count);
        assert!(line::split(&fs::read(dir.path().join("journal")).unwrap()).count() <= 4);
    }
}

#[tokio::test]
async fn a_holder_whose_lock_file_is_deleted_writes_no_more() {
    let (dir, store) = store();
    let first = lock(&store).await;
    first.append(vec![object("p")]).await.unwrap();
    fs::remove_file(dir.path().join("lock")).unwrap();
    write(&store, vec![object("q")]).await;
    assert!(first.append(vec![object("r")]).await.unwrap_err().summary.contains("lost the lock"));
    assert_eq!(entries(&store).await, [object("p"), object("q")]);
}

#[tokio::test]
async fn a_newer_format_is_refused_even_for_a_repair() {
    let (dir, store) = store();
    let head = json!({ "format": 4, "laid_out": "otherwise" });
    fs::write(dir.path().join("journal"), line::encode(&head)).unwrap();
    assert!(store.read().await.unwrap_err().summary.contains("from a newer Hullform"));
    let refusal = store.try_lock(&Claim { to_repair: true, ..claim() }).await.err().unwrap();
    assert!(refusal.summary.contains("from a newer Hullform"));
}
