use std::fs;
use std::os::unix::fs::PermissionsExt;

use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::programs::download::{Download, install};
use crate::{Error, stand_in_chart};

const PROGRAM: &[u8] = b"#!/bin/sh\n";

fn ok(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head =
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

fn digest(contents: &[u8]) -> String {
    hex::encode(Sha256::digest(contents))
}

/// Installs from a loopback site that gives these raw replies, and returns the program.
async fn fetch(file: Vec<u8>, checksums: Vec<u8>, member: Option<&str>) -> Result<Vec<u8>, Error> {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let site = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        loop {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            let mut head = String::new();
            while stream.read_line(&mut head).await.unwrap() > 2 {}
            let reply = if head.starts_with("GET /sums") { &checksums } else { &file };
            stream.write_all(reply).await.unwrap();
        }
    });
    let download = Download {
        program: "tool",
        url: format!("{site}/download"),
        checksums: format!("{site}/sums"),
        member: member.map(str::to_owned),
    };
    let bin = TempDir::new().unwrap();
    let result = install(&[download], bin.path(), &|_| {}).await;
    assert_eq!(fs::read_dir(bin.path()).unwrap().count(), usize::from(result.is_ok()));
    result.map(|()| {
        let program = bin.path().join("tool");
        assert_eq!(fs::metadata(&program).unwrap().permissions().mode() & 0o777, 0o755);
        fs::read(program).unwrap()
    })
}

#[tokio::test]
async fn a_bare_program_is_installed() {
    assert_eq!(fetch(ok(PROGRAM), ok(digest(PROGRAM)), None).await.unwrap(), PROGRAM);
}

#[tokio::test]
async fn a_program_is_taken_from_an_archive_listed_among_others() {
    let archive = stand_in_chart("workspace", None).unwrap();
    let sums = format!("{}  other\n{}  download\n", digest(b"other"), digest(&archive));
    let found = fetch(ok(&archive), ok(&sums), Some("workspace/values.yaml")).await;
    assert_eq!(found.unwrap(), include_bytes!("../../charts/workspace/values.yaml"));
    let missing = fetch(ok(&archive), ok(&sums), Some("workspace/absent")).await;
    assert!(matches!(missing, Err(Error::MissingFromArchive { .. })));
}

#[tokio::test]
async fn a_wrong_or_absent_checksum_is_refused() {
    let wrong = fetch(ok(PROGRAM), ok(digest(b"other")), None).await;
    assert!(matches!(wrong, Err(Error::Checksum { .. })));
    let absent = fetch(ok(PROGRAM), ok("<html>Please sign in</html>"), None).await;
    assert!(matches!(absent, Err(Error::NoChecksum { .. })));
}

#[tokio::test]
async fn a_truncated_or_missing_download_is_refused() {
    let mut truncated = ok(PROGRAM);
    truncated.pop();
    let missing = b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n".to_vec();
    for reply in [truncated, missing] {
        let result = fetch(reply, ok(digest(PROGRAM)), None).await;
        assert!(matches!(result, Err(Error::Download { .. })), "{result:?}");
    }
}
