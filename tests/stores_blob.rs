//! What only the blob store has to cope with: a network, a lease, and other programs' blobs.

use std::collections::HashSet;

use hullform_model::Diagnostic;
use hullform_model::store::{Entry, Journal, StoredOutput};
use hullform_state::{Attempt, Claim, Passphrase, Store};
use reqwest::Method;

use crate::stores::{blob_store, claim, entry, lock, names, serials, write};
use crate::support::Azurite;
use crate::support::relay::{Fate, Relay};

fn direct(key: &str) -> Store {
    blob_store(&Azurite::shared().endpoint(), key, "racwdl")
}

fn relayed(key: &str) -> (Relay, Store) {
    let relay = Relay::to(Azurite::shared());
    let store = blob_store(&relay.endpoint, key, "racwdl");
    (relay, store)
}

/// Everything under `key`, byte for byte.
fn blobs(key: &str) -> Vec<Vec<u8>> {
    Azurite::shared().list(key).iter().map(|name| Azurite::shared().get(name)).collect()
}

#[tokio::test]
async fn a_holder_that_lost_its_lease_can_write_nothing() {
    for (number, has_successor) in (0..4).flat_map(|write| [(write, false), (write, true)]) {
        let key = format!("fenced-{number}-{has_successor}");
        let store = direct(&key);
        let former = lock(&store).await;
        former.append(entry("a")).await.unwrap();
        Azurite::shared().break_lease(&key);
        let successor = if has_successor { Some(lock(&store).await) } else { None };
        let before = blobs(&key);

        let refusal = match number {
            0 => former.append(entry("late")).await,
            1 => former.replace(Default::default()).await,
            2 => former.rekey(Some(&Passphrase::new("late"))).await,
            _ => former.close().await,
        };
        assert!(refusal.unwrap_err().summary.contains("lost the lock"), "{key}");
        assert!(former.lost().await.summary.contains("lost the lock"));
        former.abandon().await;
        assert_eq!(blobs(&key), before, "{key}");
        if let Some(successor) = successor {
            successor.append(entry("b")).await.unwrap();
        }
    }
}

/// With the clock stopped, time jumps to the next renewal whenever there is nothing to do.
#[tokio::test]
async fn a_lease_that_cannot_be_renewed_is_given_up() {
    let (relay, store) = relayed("unrenewed");
    let lock = lock(&store).await;
    relay.decide(|_| Fate::IsRefused(503));
    tokio::time::pause();
    assert!(lock.lost().await.detail.contains("could not be renewed"));
    assert!(lock.append(entry("late")).await.unwrap_err().summary.contains("lost the lock"));
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_happens_once() {
    let (relay, store) = relayed("lost-replies");
    let mut seen = HashSet::new();
    relay.decide(move |request| {
        // A retry has the ID of the request that it repeats.
        let id = request.head.lines().find(|line| line.starts_with("x-ms-client-request-id"));
        match request.is_write() && seen.insert(id.unwrap().to_owned()) {
            true => Fate::LosesItsReply,
            false => Fate::Passes,
        }
    });
    let lock = lock(&store).await;
    lock.append(entry("a")).await.unwrap();
    lock.append(entry("b")).await.unwrap();
    assert_eq!(store.read().await.unwrap().version.serial, 2);
    lock.close().await.unwrap();
    write(&direct("lost-replies"), "c").await;
    assert_eq!(names(&store).await, ["a", "b", "c"]);
    assert_eq!(serials(&store).await, [3, 2]);
}

/// Lets `work` make one more write each round, until it gets to its end.
async fn cut_off_after_each_write(
    name: &str,
    prepare: impl AsyncFn(&Store),
    work: impl AsyncFn(Store) -> Result<(), Diagnostic>,
    check: impl AsyncFn(Store, &str),
) {
    for allowed in 0.. {
        let key = format!("{name}-{allowed}-cut");
        prepare(&direct(&key)).await;
        let ((relay, store), mut writes) = (relayed(&key), 0);
        relay.decide(move |request| {
            writes += usize::from(request.is_write());
            if writes > allowed { Fate::IsRefused(403) } else { Fate::Passes }
        });
        let outcome = work(store).await;
        Azurite::shared().break_lease(&key);
        check(direct(&key), &key).await;
        if outcome.is_ok() {
            return assert!(allowed > 5);
        }
    }
}

#[tokio::test]
async fn a_run_that_is_cut_off_at_any_write_loses_nothing_that_it_was_promised() {
    let promised = std::cell::Cell::new(false);
    let work = async |store: Store| {
        promised.set(false);
        let Attempt::Taken(lock) = store.try_lock(&claim("doomed")).await? else { panic!() };
        lock.append(entry("a")).await?;
        promised.set(true);
        lock.close().await
    };
    let check = async |store: Store, key: &str| {
        assert_eq!(names(&store).await.len(), usize::from(promised.get()), "{key}");
        write(&store, "b").await;
        assert_eq!(names(&store).await.len(), usize::from(promised.get()) + 1, "{key}");
    };
    cut_off_after_each_write("run", async |_| (), work, check).await;
}

#[tokio::test]
async fn a_rekey_that_is_cut_off_at_any_write_leaves_one_passphrase_for_everything() {
    let (old, new) = (Passphrase::new("old"), Passphrase::new("new"));
    let with = |store: &Store, passphrase: &Passphrase| {
        store.clone().with_passphrase(Some(passphrase.clone()))
    };
    let prepare = async |store: &Store| {
        write(&with(store, &old), "a").await;
        write(&with(store, &old), "b").await;
    };
    let work = async |store| {
        let Attempt::Taken(lock) = with(&store, &old).try_lock(&claim("rekey")).await? else {
            panic!()
        };
        lock.rekey(Some(&new)).await
    };
    let check = async |store, key: &str| {
        let is_rekeyed = with(&store, &old).read().await.is_err();
        let store = with(&store, if is_rekeyed { &new } else { &old });
        assert_eq!(names(&store).await, ["a", "b"], "{key}");
        assert_eq!(serials(&store).await, [2, 1], "{key}");
        lock(&store).await.close().await.unwrap();
        let versions = Azurite::shared().list(&format!("{key}.history/0"));
        let keys: HashSet<_> = versions.iter().map(|name| name.rsplit('-').next()).collect();
        assert_eq!(keys.len(), 1, "{versions:?}");
    };
    cut_off_after_each_write("rekey", prepare, work, check).await;
}

#[tokio::test]
async fn an_append_of_several_blocks_is_all_or_nothing() {
    let (relay, store) = relayed("large");
    let value = Some((&serde_json::json!("x".repeat(5 << 20))).into());
    let large = vec![Entry::Output("large".into(), Some(StoredOutput { value, sensitive: false }))];
    let first = lock(&store).await;
    first.append(entry("a")).await.unwrap();
    relay.decide(|request| match request.body.len() {
        1..=4_000_000 => Fate::IsRefused(403),
        _ => Fate::Passes,
    });
    assert!(first.append(large.clone()).await.is_err());
    first.close().await.unwrap();
    assert!(Azurite::shared().get("large").len() > 4 << 20);
    assert_eq!(names(&store).await, ["a"]);

    lock(&direct("large")).await.append(large).await.unwrap();
    assert_eq!(names(&store).await, ["a", "large"]);
}

#[tokio::test]
async fn requests_and_bytes_grow_linearly_with_the_steps() {
    let cost = async |steps: usize| {
        let (relay, store) = relayed(&format!("linear-{steps}-steps"));
        let lock = lock(&store).await;
        for step in 0..steps {
            lock.append(entry(&format!("step{step:04}"))).await.unwrap();
        }
        lock.close().await.unwrap();
        let mut requests = relay.requests();
        requests.retain(|request| !request.head.contains("renew"));
        (requests.len() - steps, requests.iter().map(|request| request.body.len()).sum::<usize>())
    };
    let ((overhead, bytes), (more_overhead, more_bytes)) = (cost(25).await, cost(100).await);
    assert!(overhead == more_overhead && overhead < 25, "{overhead}, {more_overhead}");
    assert!(more_bytes <= 4 * bytes, "{bytes}, {more_bytes}");
}

#[tokio::test]
async fn a_reader_needs_only_the_right_to_read() {
    let relay = Relay::to(Azurite::shared());
    let reader = blob_store(&relay.endpoint, "read-only", "r");
    assert!(names(&reader).await.is_empty());
    write(&direct("read-only"), "a").await;
    assert_eq!(names(&reader).await, ["a"]);
    assert!(!relay.requests().iter().any(|request| request.is_write()));
    assert!(reader.try_lock(&claim("reader")).await.err().unwrap().detail.contains("403"));
}

#[tokio::test]
async fn another_programs_blob_is_neither_empty_nor_touched() {
    let terraform = r#"{"version": 4, "terraform_version": "1.9.0", "lineage": "x", "serial": 3}"#;
    for (key, contents, what) in [
        ("foreign-terraform", terraform, "Terraform's state"),
        ("foreign-tofu", r#"{"meta": {}, "encrypted_data": "AAAA"}"#, "Terraform's state"),
        ("foreign-text", "some\nnotes\n", "another program"),
        ("foreign-empty", "", "another program"),
    ] {
        Azurite::shared().put(key, contents.as_bytes());
        let (relay, store) = relayed(key);
        let repair = Claim { to_repair: true, ..claim("push -force") };
        for error in [store.read().await.err(), store.try_lock(&repair).await.err()] {
            assert!(error.unwrap().detail.contains(what), "{key}");
        }
        assert!(!relay.requests().iter().any(|request| request.is_write()), "{key}");
    }
}

#[tokio::test]
async fn a_blob_that_is_deleted_or_cut_short_is_damage_and_a_copy_can_be_put_back() {
    let (azurite, store) = (Azurite::shared(), direct("deleted"));
    write(&store, "a").await;
    let copy = azurite.get("deleted");
    for remains in [None, Some(&copy[..0]), Some(&copy[..copy.len() - 1])] {
        remains.map_or_else(|| azurite.delete("deleted"), |part| azurite.put("deleted", part));
        for error in [store.read().await.err(), store.try_lock(&claim("apply")).await.err()] {
            assert!(error.unwrap().summary.contains("is damaged"), "{remains:?}");
        }
    }
    azurite.put("deleted", &copy);
    write(&store, "b").await;
    assert_eq!(names(&store).await, ["a", "b"]);
}

#[tokio::test]
async fn a_newer_format_is_refused_and_left_alone() {
    let (azurite, store) = (Azurite::shared(), direct("newer"));
    let newer = b"df272e99 {\"format\":999}\n";
    azurite.put("newer", newer);
    let repair = Claim { to_repair: true, ..claim("push -force") };
    for error in [store.read().await.err(), store.try_lock(&repair).await.err()] {
        assert!(error.unwrap().summary.contains("from a newer Hullform"));
    }
    assert_eq!(blobs("newer"), [newer]);
}

#[tokio::test]
async fn a_lease_of_another_program_is_respected() {
    let (azurite, store) = (Azurite::shared(), direct("leased"));
    write(&store, "a").await;
    let headers = [("x-ms-lease-action", "acquire"), ("x-ms-lease-duration", "-1")];
    assert!(azurite.send(Method::PUT, "/leased?comp=lease", &headers, b"").0.is_success());
    let Attempt::Busy(busy) = store.try_lock(&claim("apply")).await.unwrap() else { panic!() };
    assert!(busy.detail.contains("has left no name"), "{busy}");
}
