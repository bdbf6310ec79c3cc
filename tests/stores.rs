//! The contract of a store. Every test here runs on the folder and on the blob.

use std::fs;

use hullform_model::host::Host;
use hullform_model::store::{Entry, Journal, State, StoredOutput};
use hullform_state::{Attempt, BlobAccess, BlobAddress, Claim, Lock, Passphrase, Store};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{Azurite, holds};

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod folder {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Place::Folder(tempfile::tempdir().unwrap())).await;
            })*
        }
        mod blob {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Place::Blob(concat!("contract/", stringify!($test)))).await;
            })*
        }
    };
}

on_both_stores![
    readers_see_each_append_and_a_second_writer_is_told_who_is_first,
    appends_from_many_steps_all_arrive,
    the_next_holder_has_what_a_dead_one_appended,
    a_lock_with_no_append_makes_no_version,
    the_history_is_bounded_and_a_replacement_moves_the_serial_on,
    damage_stops_all_but_a_repair_which_keeps_it,
    a_passphrase_covers_the_history_and_can_be_changed_and_removed,
];

enum Place {
    Folder(TempDir),
    Blob(&'static str),
}

impl Place {
    fn store(&self) -> Store {
        match self {
            Self::Folder(dir) => Store::local(dir.path()),
            Self::Blob(key) => blob_store(&Azurite::shared().endpoint(), key, "racwdl"),
        }
    }

    fn with(&self, passphrase: &Passphrase) -> Store {
        self.store().with_passphrase(Some(passphrase.clone()))
    }

    fn overwrite(&self, text: &str) {
        match self {
            Self::Folder(dir) => fs::write(dir.path().join("journal"), text).unwrap(),
            Self::Blob(key) => Azurite::shared().put(key, text.as_bytes()),
        }
    }

    fn holds(&self, text: &str) -> bool {
        match self {
            Self::Folder(dir) => holds(dir.path(), text),
            Self::Blob(key) => Azurite::shared().holds(key, text),
        }
    }
}

pub(crate) fn blob_store(endpoint: &str, key: &str, permissions: &str) -> Store {
    let address = BlobAddress::new(endpoint, Azurite::CONTAINER, key).unwrap();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let access = BlobAccess::Signature(Azurite::sas(permissions));
    Store::blob(&address, access, http, &Host::default()).unwrap()
}

pub(crate) fn claim(holder: &str) -> Claim {
    Claim { holder: holder.into(), to_repair: false }
}

pub(crate) async fn lock_as(store: &Store, claim: Claim) -> Lock {
    match store.try_lock(&claim).await.unwrap() {
        Attempt::Taken(lock) => lock,
        Attempt::Busy(busy) => panic!("{busy}"),
    }
}

pub(crate) async fn lock(store: &Store) -> Lock {
    lock_as(store, claim("a test")).await
}

pub(crate) fn entry(name: &str) -> Vec<Entry> {
    let output = StoredOutput { value: Some((&json!(name)).into()), sensitive: false };
    vec![Entry::Output(name.into(), Some(output))]
}

pub(crate) async fn write(store: &Store, name: &str) {
    let lock = lock(store).await;
    lock.append(entry(name)).await.unwrap();
    lock.close().await.unwrap();
}

pub(crate) async fn names(store: &Store) -> Vec<String> {
    store.read().await.unwrap().outputs.into_keys().collect()
}

/// Those of the versions that open.
pub(crate) async fn serials(store: &Store) -> Vec<u64> {
    let versions = store.history().await.unwrap().into_iter();
    versions.filter_map(|version| Some(version.state?.version.serial)).collect()
}

async fn readers_see_each_append_and_a_second_writer_is_told_who_is_first(place: Place) {
    let store = place.store();
    assert_eq!(store.read().await.unwrap(), State::default());
    let first = lock_as(&store, claim("Zoë's run")).await;
    assert_eq!(store.read().await.unwrap(), State::default());
    first.append([entry("a"), entry("b")].concat()).await.unwrap();
    first.append(vec![Entry::Output("a".into(), None)]).await.unwrap();
    assert_eq!(names(&store).await, ["b"]);

    let Attempt::Busy(busy) = store.try_lock(&claim("second")).await.unwrap() else { panic!() };
    assert!(busy.detail.contains("Zoë's run"), "{busy}");
    let before = store.read().await.unwrap();
    first.close().await.unwrap();
    assert!(first.append(entry("late")).await.is_err());
    assert_eq!((before.version.serial, &before), (2, &lock(&store).await.state().await));
}

async fn appends_from_many_steps_all_arrive(place: Place) {
    let store = place.store();
    let lock = lock(&store).await;
    let appends = (0..500).map(|n| lock.append(entry(&format!("n{n}"))));
    futures::future::try_join_all(appends).await.unwrap();
    let state = store.read().await.unwrap();
    assert_eq!(state.outputs.len(), 500);
    assert!(state.version.serial < 500, "no two appends shared a write");
}

async fn the_next_holder_has_what_a_dead_one_appended(place: Place) {
    let store = place.store();
    write(&store, "a").await;
    let dead = lock(&store).await;
    dead.append(entry("b")).await.unwrap();
    dead.abandon().await;
    write(&store, "c").await;
    assert_eq!(names(&store).await, ["a", "b", "c"]);
    assert_eq!(serials(&store).await, [3, 2, 1]);
}

async fn a_lock_with_no_append_makes_no_version(place: Place) {
    let store = place.store();
    lock(&store).await.close().await.unwrap();
    assert_eq!(store.read().await.unwrap(), State::default());
    write(&store, "a").await;
    let before = store.read().await.unwrap();
    lock(&store).await.close().await.unwrap();
    assert_eq!((store.read().await.unwrap(), serials(&store).await), (before, vec![1]));
}

async fn the_history_is_bounded_and_a_replacement_moves_the_serial_on(place: Place) {
    let store = place.store();
    write(&store, "first").await;
    let (first, lock) = (store.read().await.unwrap(), lock(&store).await);
    lock.append(entry("second")).await.unwrap();
    lock.replace(first.clone()).await.unwrap();
    assert_eq!((names(&store).await, serials(&store).await), (vec!["first".into()], vec![3, 2, 1]));

    for _ in 0..19 {
        lock.replace(first.clone()).await.unwrap();
    }
    assert_eq!(serials(&store).await, (3..=22).rev().collect::<Vec<_>>());
    assert!(!place.holds("second"));
}

async fn damage_stops_all_but_a_repair_which_keeps_it(place: Place) {
    let store = place.store();
    write(&store, "a").await;
    write(&store, "b").await;
    place.overwrite("what a fault left\nof it\n");
    assert!(store.read().await.unwrap_err().summary.contains("is damaged"));
    assert!(store.try_lock(&claim("apply")).await.err().unwrap().summary.contains("is damaged"));

    let oldest = store.history().await.unwrap().pop().unwrap().state.unwrap();
    let lock = lock_as(&store, Claim { to_repair: true, ..claim("restore") }).await;
    assert!(lock.append(entry("c")).await.is_err());
    lock.replace(oldest).await.unwrap();
    lock.close().await.unwrap();
    write(&store, "d").await;
    assert_eq!(names(&store).await, ["a", "d"]);
    assert_eq!(serials(&store).await[1..], [1_000_003, 2, 1]);
    assert!(place.holds("what a fault left"));

    write(&place.with(&Passphrase::new("key")), "e").await;
    assert!(!place.holds("what a fault left"), "it is not encrypted");
}

async fn a_passphrase_covers_the_history_and_can_be_changed_and_removed(place: Place) {
    let (old, new) = (Passphrase::new("old"), Passphrase::new("new"));
    write(&place.store(), "canary").await;
    assert_eq!(names(&place.with(&old)).await, ["canary"]);
    assert!(place.holds("canary"));
    write(&place.with(&old), "canary2").await;
    assert!(!place.holds("canary"));
    assert!(place.store().read().await.unwrap_err().summary.contains("is encrypted"));

    let rekey = async |from, to| {
        let lock = lock(&place.with(from)).await;
        lock.rekey(to).await.unwrap();
        lock.close().await.unwrap();
    };
    rekey(&old, Some(&new)).await;
    let store = place.with(&old);
    let repair = Claim { to_repair: true, ..claim("restore") };
    for error in
        [store.read().await.err(), store.history().await.err(), store.try_lock(&repair).await.err()]
    {
        assert!(error.unwrap().summary.contains("wrong passphrase"));
    }
    assert_eq!(serials(&place.with(&new)).await, [2, 1]);
    assert!(!place.holds("canary"));

    rekey(&new, None).await;
    assert_eq!(names(&place.store()).await, ["canary", "canary2"]);
    assert_eq!(serials(&place.store()).await, [2, 1]);
}
