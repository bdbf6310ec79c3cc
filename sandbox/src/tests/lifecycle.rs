use std::fs;

use url::Url;

use super::support::{Scratch, eventually, options};
use crate::{Charts, Error, Sandbox, UpOptions, down, https, stand_in_chart, up};

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

#[tokio::test]
async fn racing_ups_share_one_daemon_and_later_ones_only_widen_it() {
    let scratch = Scratch::new();
    let plain = options(&scratch.sandbox());
    let wide = UpOptions {
        allow: vec![url("http://127.0.0.1:10000/account")],
        charts: Charts::Upstream,
        ..plain.clone()
    };
    let (first, second) = tokio::join!(up(plain.clone(), &|_| {}), up(wide, &|_| {}));
    assert_eq!(first.unwrap().client_secret(), second.unwrap().client_secret());

    let sandbox = up(plain, &|_| {}).await.unwrap();
    assert_eq!(sandbox.charts(), Charts::Upstream);
    assert!(sandbox.permits(&sandbox.resource_manager().join("subscriptions").unwrap()));
    assert!(sandbox.permits(&url("http://127.0.0.1:10000/other")));
    assert!(!sandbox.permits(&url("https://127.0.0.1:10000/")));
    assert!(!sandbox.permits(&url("http://127.0.0.1:10001/")));
}

#[tokio::test]
async fn down_removes_rehearsal_state_and_keeps_the_users_files() {
    let scratch = Scratch::new();
    let sandbox = up(options(&scratch.sandbox()), &|_| {}).await.unwrap();
    let state = sandbox.state_dir(&scratch.file("."));
    assert_eq!(state, sandbox.state_dir(&scratch.sandbox().join("..")));
    assert_ne!(state, sandbox.state_dir(&scratch.sandbox()));
    fs::create_dir_all(&state).unwrap();
    let notes = sandbox.dir().join("notes.txt");
    fs::write(&notes, "mine").unwrap();

    down(sandbox.dir()).await.unwrap();
    assert!(!state.exists());
    assert!(notes.exists());
    assert!(matches!(Sandbox::open(sandbox.dir()), Err(Error::NotRunning(_))));

    let again = up(options(&scratch.sandbox()), &|_| {}).await.unwrap();
    assert_ne!(again.ca_pem(), sandbox.ca_pem());
}

#[tokio::test]
async fn a_folder_of_other_files_is_left_alone() {
    let scratch = Scratch::new();
    let precious = scratch.sandbox().join("state");
    fs::create_dir_all(&precious).unwrap();
    let refused = up(options(&scratch.sandbox()), &|_| {}).await;
    assert!(matches!(refused, Err(Error::ForeignFolder(_))));
    down(&scratch.sandbox()).await.unwrap();
    assert!(precious.exists());
}

#[tokio::test]
async fn a_daemon_that_fails_is_quoted() {
    let scratch = Scratch::new();
    let daemon = ["sh", "-c", "echo out of luck >&2; exit 3"].map(Into::into).into();
    let failed = up(UpOptions { daemon, ..options(&scratch.sandbox()) }, &|_| {}).await;
    assert!(failed.unwrap_err().to_string().contains("out of luck"));
}

#[tokio::test]
async fn the_daemon_ends_when_its_folder_is_deleted() {
    let scratch = Scratch::new();
    let sandbox = up(options(&scratch.sandbox()), &|_| {}).await.unwrap();
    let client = https::client(sandbox.ca_pem()).unwrap();
    let answers = async || client.get(sandbox.authority().clone()).send().await.is_ok();
    assert!(answers().await);
    fs::remove_dir_all(sandbox.dir()).unwrap();
    eventually("the daemon has ended", async || !answers().await).await;
}

#[test]
fn stand_ins_carry_the_version_asked_for() {
    let chart = |version| {
        let packed = stand_in_chart("workspace", version).unwrap();
        std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap()
    };
    assert!(chart(None).contains("\nversion: \"0.12.0\"\n"));
    assert!(chart(Some("0.13.1")).contains("\nversion: \"0.13.1\"\n"));
    assert_eq!(chart(Some("^0.12.0")), chart(None));
    assert_eq!(stand_in_chart("common", None), None);
}
