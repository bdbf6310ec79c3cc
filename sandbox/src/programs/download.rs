//! Gets the programs from their makers, and checks them against the published checksums.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use flate2::read::GzDecoder;
use reqwest::{Client, Response};
use sha2::{Digest, Sha256};

use super::{ETCD_VERSION, HELM_VERSION, KUBERNETES_VERSION};
use crate::{Error, Progress, os};

pub(crate) struct Download {
    pub(crate) program: &'static str,
    pub(crate) url: String,
    /// Holds a bare SHA-256 digest, or lines as `sha256sum` prints them.
    pub(crate) checksums: String,
    /// The program's path in the `.tar.gz` at `url`, unless `url` is the program itself.
    pub(crate) member: Option<String>,
}

pub(super) fn pinned() -> Result<Vec<Download>, Error> {
    let arch = match (OS, ARCH) {
        ("linux", "x86_64") => "amd64",
        ("linux", "aarch64") => "arm64",
        _ => return Err(Error::UnsupportedPlatform(format!("{OS} on {ARCH}"))),
    };
    let kubernetes = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"]
        .map(|program| {
            let url = format!(
                "https://dl.k8s.io/release/v{KUBERNETES_VERSION}/bin/linux/{arch}/{program}"
            );
            Download { program, checksums: format!("{url}.sha256"), url, member: None }
        });
    let release = format!("https://github.com/etcd-io/etcd/releases/download/v{ETCD_VERSION}");
    let etcd = Download {
        program: "etcd",
        url: format!("{release}/etcd-v{ETCD_VERSION}-linux-{arch}.tar.gz"),
        checksums: format!("{release}/SHA256SUMS"),
        member: Some(format!("etcd-v{ETCD_VERSION}-linux-{arch}/etcd")),
    };
    let url = format!("https://get.helm.sh/helm-v{HELM_VERSION}-linux-{arch}.tar.gz");
    let helm = Download {
        program: "helm",
        checksums: format!("{url}.sha256sum"),
        url,
        member: Some(format!("linux-{arch}/helm")),
    };
    Ok(kubernetes.into_iter().chain([etcd, helm]).collect())
}

/// Nothing appears in `bin` before its checksum has been verified.
pub(crate) async fn install(
    downloads: &[Download],
    bin: &Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let client = Client::builder()
        .connect_timeout(Duration::from_secs(20))
        .read_timeout(Duration::from_secs(60))
        .build()
        .map_err(Error::Client)?;
    for download in downloads {
        progress(&format!("Downloading {}", download.url));
        let verified = download.fetch(&client, bin).await?;
        download.unpack(verified, &bin.join(download.program))?;
    }
    Ok(())
}

impl Download {
    async fn fetch(&self, client: &Client, scratch: &Path) -> Result<File, Error> {
        let expected = self.published_checksum(client).await?;
        let mut file = tempfile::tempfile_in(scratch).map_err(Error::io("write in", scratch))?;
        let mut digest = Sha256::new();
        let mut response = get(client, &self.url).await?;
        while let Some(chunk) = response.chunk().await.map_err(failed(&self.url))? {
            digest.update(&chunk);
            file.write_all(&chunk).map_err(Error::io("write in", scratch))?;
        }
        let actual = hex::encode(digest.finalize());
        if actual != expected {
            return Err(Error::Checksum { url: self.url.clone(), expected, actual });
        }
        file.rewind().map_err(Error::io("read in", scratch))?;
        Ok(file)
    }

    async fn published_checksum(&self, client: &Client) -> Result<String, Error> {
        let response = get(client, &self.checksums).await?;
        let listing = response.text().await.map_err(failed(&self.checksums))?;
        let file = self.url.rsplit('/').next().unwrap_or_default();
        let checksum = listing.lines().find_map(|line| {
            let mut words = line.split_whitespace();
            let digest = words.next().filter(|digest| digest.len() == 64)?;
            let for_file = words.next().is_none_or(|name| name.trim_start_matches('*') == file);
            for_file.then(|| digest.to_ascii_lowercase())
        });
        checksum.ok_or_else(|| Error::NoChecksum { url: self.checksums.clone(), file: file.into() })
    }

    fn unpack(&self, download: File, program: &Path) -> Result<(), Error> {
        let Some(member) = &self.member else {
            return write_program(download, program).map_err(Error::io("write", program));
        };
        let mut archive = tar::Archive::new(GzDecoder::new(download));
        for entry in archive.entries().map_err(Error::io("unpack", program))? {
            let entry = entry.map_err(Error::io("unpack", program))?;
            if entry.path().is_ok_and(|path| path == Path::new(member)) {
                return write_program(entry, program).map_err(Error::io("unpack", program));
            }
        }
        Err(Error::MissingFromArchive { url: self.url.clone(), member: member.clone() })
    }
}

fn write_program(mut contents: impl Read, program: &Path) -> io::Result<()> {
    io::copy(&mut contents, &mut File::create(program)?)?;
    os::make_executable(program)
}

async fn get(client: &Client, url: &str) -> Result<Response, Error> {
    client.get(url).send().await.and_then(Response::error_for_status).map_err(failed(url))
}

fn failed(url: &str) -> impl FnOnce(reqwest::Error) -> Error {
    move |error| Error::Download { url: url.to_owned(), source: error.without_url() }
}
