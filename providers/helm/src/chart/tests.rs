use std::collections::BTreeMap;
use std::sync::Arc;

use flate2::write::GzEncoder;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::*;
use crate::{ChartSubstitutes, Substitute};

/// A chart called `app`, whose `appVersion` says where it was put.
fn package(version: &str, origin: &str) -> Vec<u8> {
    let description = format!("name: app\nversion: {version}\nappVersion: {origin}\n");
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, text) in
        [("app/charts/sub/Chart.yaml", "name: sub"), ("app/Chart.yaml", &description)]
    {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// Serves a repository with three versions of `app`, and returns its URL.
async fn repository() -> String {
    let index = "entries:\n  app:\n  - {version: 1.0.0, urls: [app-1.0.0.tgz]}\n  - {version: 1.1.0, urls: [../files/new.tgz]}\n  - {version: 2.0.0-rc.1, urls: [next.tgz]}";
    let files = BTreeMap::from([
        ("/repo/index.yaml", index.as_bytes().to_vec()),
        ("/repo/app-1.0.0.tgz", package("1.0.0", "network")),
        ("/repo/next.tgz", package("2.0.0-rc.1", "network")),
        ("/files/new.tgz", package("1.1.0", "network")),
    ]);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/repo", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut stream).lines();
            let request = lines.next_line().await.unwrap().unwrap();
            while lines.next_line().await.unwrap().is_some_and(|header| !header.is_empty()) {}
            let file = files.get(request.split(' ').nth(1).unwrap());
            let status = if file.is_some() { "200 OK" } else { "404 Not Found" };
            let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
            stream
                .write_all(&[head.as_bytes(), file.map_or(&[], Vec::as_slice)].concat())
                .await
                .unwrap();
        }
    });
    url
}

struct Setup {
    folder: TempDir,
    options: HelmOptions,
    offline: bool,
    access: Access<'static>,
    pinned: Option<String>,
}

impl Setup {
    fn new() -> Self {
        let options = HelmOptions { downloads: true, ..HelmOptions::default() };
        Self {
            folder: TempDir::new().unwrap(),
            options,
            offline: false,
            access: Access::default(),
            pinned: None,
        }
    }

    async fn find(
        &self,
        repository: &str,
        chart: &str,
        version: Option<&str>,
    ) -> Result<Chart, Diagnostic> {
        let host = Host { cache_dir: self.folder.path().join("cache"), ..Host::default() };
        let program = Program::new(host.clone(), None);
        let charts = Charts {
            host: &host,
            options: &self.options,
            program: &program,
            shelf: &super::Shelf::default(),
            offline: self.offline,
            access: self.access,
        };
        charts.find(&Source::parse(Some(repository), chart)?, version, self.pinned.as_deref()).await
    }

    /// The version found and its origin, or the argument at fault and the error.
    async fn outcome(&self, repository: &str, chart: &str, version: Option<&str>) -> String {
        match self.find(repository, chart, version).await {
            Ok(chart) => format!("{} from {}", chart.version, chart.metadata.app_version.unwrap()),
            Err(error) => format!("{}: {}", error.path.as_ref().unwrap(), error.summary),
        }
    }
}

#[tokio::test]
async fn a_downloaded_chart_is_there_offline() {
    let (mut setup, url) = (Setup::new(), repository().await);
    assert_eq!(setup.outcome(&url, "app", None).await, "1.1.0 from network");
    setup.offline = true;
    assert_eq!(setup.outcome(&url, "app", Some("1.1.0")).await, "1.1.0 from network");
    assert_eq!(setup.outcome(&url, "app", Some("1.0.0")).await, "chart: chart not available");
}

#[tokio::test]
async fn each_mistake_is_blamed_on_its_argument() {
    let (setup, url) = (Setup::new(), repository().await);
    let (archive, wrong) = (format!("{url}/app-1.0.0.tgz"), format!("{url}/wrong"));
    assert_eq!(setup.outcome("", &archive, None).await, "1.0.0 from network");
    assert_eq!(setup.outcome("", &archive, Some("2.0.0")).await, "version: wrong chart version");
    assert_eq!(setup.outcome(&url, "app", Some("2")).await, "version: chart version not found");
    assert_eq!(setup.outcome(&url, "ap", None).await, "chart: chart not found");
    assert_eq!(setup.outcome(&wrong, "app", None).await, "repository: cannot download the chart");
    assert_eq!(setup.outcome("", &format!("{url}/index.yaml"), None).await, "chart: invalid chart");
}

#[tokio::test]
async fn the_mirror_comes_before_substitutes_and_they_before_the_network() {
    struct OnlyApp;
    impl ChartSubstitutes for OnlyApp {
        fn find(&self, name: &str, version: Option<&str>) -> Option<Substitute> {
            let archive = package(version?, "substitute");
            (name == "app").then(|| Substitute { archive, note: String::new() })
        }
    }
    let (mut setup, url) = (Setup::new(), repository().await);
    fs::write(setup.folder.path().join("app-1.0.0.tgz"), package("1.0.0", "mirror")).unwrap();
    setup.options.mirror = Some(setup.folder.path().to_owned());
    setup.options.substitutes = Some(Arc::new(OnlyApp));

    assert_eq!(setup.outcome(&url, "app", Some("1.1.0")).await, "1.1.0 from substitute");
    setup.options.downloads = false;
    let archive = format!("{url}/app-1.0.0.tgz");
    for (repository, chart) in [(url.as_str(), "app"), ("oci://127.0.0.1", "app"), ("", &archive)] {
        assert_eq!(setup.outcome(repository, chart, None).await, "1.0.0 from mirror");
    }
    assert_eq!(setup.outcome(&url, "other", None).await, "chart: chart not available");
}

#[tokio::test]
async fn the_digest_of_a_folder_follows_its_files() {
    let setup = Setup::new();
    let folder = setup.folder.path();
    let digest_after = async |path: &str, text: &str| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
        setup.find("", folder.to_str().unwrap(), None).await.unwrap().digest
    };
    let first = digest_after("Chart.yaml", "name: app\nversion: 1.0.0\nappVersion: 1.10").await;
    assert_eq!(digest_after(".git/HEAD", "a").await, first);
    let second = digest_after(".conf/read-by-a-template", "a").await;
    assert_ne!(second, first);
    assert_ne!(digest_after("templates/a.yaml", "a").await, second);
}

#[tokio::test]
async fn a_cached_copy_gives_way_to_the_pinned_digest() {
    let (setup, url) = (Setup::new(), repository().await);
    let pinned = setup.find(&url, "app", Some("1.0.0")).await.unwrap().digest;
    let cached = fs::read_dir(setup.folder.path().join("cache/charts")).unwrap().next().unwrap();
    fs::write(cached.unwrap().path(), package("1.0.0", "cache")).unwrap();
    assert_eq!(setup.outcome(&url, "app", Some("1.0.0")).await, "1.0.0 from cache");
    let setup = Setup { pinned: Some(pinned), ..setup };
    assert_eq!(setup.outcome(&url, "app", Some("1.0.0")).await, "1.0.0 from network");
}

#[tokio::test]
async fn devel_admits_pre_releases_unless_a_version_is_given() {
    let (mut setup, url) = (Setup::new(), repository().await);
    setup.access.devel = true;
    assert_eq!(setup.outcome(&url, "app", None).await, "2.0.0-rc.1 from network");
    assert_eq!(setup.outcome(&url, "app", Some(">= 1")).await, "1.1.0 from network");
}

#[tokio::test]
async fn missing_dependencies_are_fetched_as_the_lock_file_says() {
    let (mut setup, url) = (Setup::new(), repository().await);
    let folder = setup.folder.path().join("parent");
    let listing =
        |version| format!("dependencies: [{{name: app, version: {version}, repository: '{url}'}}]");
    fs::create_dir(&folder).unwrap();
    fs::write(
        folder.join("Chart.yaml"),
        format!("name: parent\nversion: 0.1.0\nappVersion: disk\n{}", listing("1.x")),
    )
    .unwrap();
    fs::write(folder.join("Chart.lock"), listing("1.0.0")).unwrap();
    let path = folder.to_str().unwrap();
    let bare = setup.find("", path, None).await.unwrap().digest;

    (setup.access.dependency_update, setup.offline) = (true, true);
    assert_eq!(setup.outcome("", path, None).await, "dependency_update: chart not available");
    setup.offline = false;
    let complete = setup.find("", path, None).await.unwrap().digest;
    assert!(complete != bare && folder.join("charts/app-1.0.0.tgz").exists());

    fs::remove_dir_all(folder.join("charts")).unwrap();
    setup.offline = true;
    assert_eq!(setup.find("", path, None).await.unwrap().digest, complete);
}

#[cfg(unix)]
#[tokio::test]
async fn links_are_followed_unless_they_lead_in_a_circle() {
    use std::os::unix::fs::symlink;
    let setup = Setup::new();
    let (chart, shared) = (setup.folder.path().join("app"), setup.folder.path().join("shared"));
    [&chart, &shared].into_iter().try_for_each(fs::create_dir).unwrap();
    fs::write(chart.join("Chart.yaml"), "name: app\nversion: 1.0.0\nappVersion: disk").unwrap();
    ["crds", "files"].into_iter().try_for_each(|name| symlink(&shared, chart.join(name))).unwrap();
    assert_eq!(setup.outcome("", chart.to_str().unwrap(), None).await, "1.0.0 from disk");
    for target in [".", "..", "../app"] {
        symlink(target, shared.join("back")).unwrap();
        let error = setup.find("", chart.to_str().unwrap(), None).await.err().unwrap();
        assert!(error.detail.ends_with("crds/back leads in a circle"), "{}", error.detail);
        fs::remove_file(shared.join("back")).unwrap();
    }
}

#[tokio::test]
async fn a_repository_that_lacks_its_scheme_does_not_show_its_password() {
    for repository in ["me:word@a.test", "https:/me:word@a.test"] {
        let error = Setup::new().find(repository, "app", None).await.err().unwrap();
        let path = Path::new("(sensitive)@a.test").join("app");
        assert_eq!(error.detail, format!("There is no file or folder {}.", path.display()));
    }
}
