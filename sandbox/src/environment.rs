//! What other programs need in order to use a sandbox instead of Azure.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::folder::{Endpoint, Folder};
use crate::{Error, Sandbox, files};

const SYSTEM_BUNDLES: [&str; 3] =
    ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

pub(crate) fn variables(sandbox: &Sandbox, folder: &Folder) -> Vec<(String, String)> {
    let trust = folder.trust_bundle();
    let variables = [
        ("HULLFORM_SANDBOX", &*sandbox.dir().to_string_lossy()),
        ("PATH", &search_path([sandbox.kubectl(), sandbox.helm()])),
        ("ARM_METADATA_HOSTNAME", sandbox.resource_manager().authority()),
        ("ARM_SUBSCRIPTION_ID", sandbox.subscription_id()),
        ("ARM_TENANT_ID", sandbox.tenant_id()),
        ("ARM_CLIENT_ID", sandbox.client_id()),
        ("ARM_CLIENT_SECRET", sandbox.client_secret()),
        ("ARM_USE_CLI", "false"),
        ("ARM_USE_MSI", "false"),
        ("ARM_RESOURCE_PROVIDER_REGISTRATIONS", "none"),
        ("AZURE_AUTHORITY_HOST", sandbox.authority().as_str()),
        ("AZURE_CONFIG_DIR", &folder.az_config().to_string_lossy()),
        ("AZURE_CORE_COLLECT_TELEMETRY", "false"),
        ("AZURE_CORE_INSTANCE_DISCOVERY", "false"),
        ("REQUESTS_CA_BUNDLE", &trust.to_string_lossy()),
        ("SSL_CERT_FILE", &trust.to_string_lossy()),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    variables.into()
}

fn search_path(programs: [&Path; 2]) -> String {
    let current = env::var_os("PATH").unwrap_or_default();
    let mut dirs: Vec<_> = env::split_paths(&current).collect();
    // An empty entry would put the working directory on the path.
    dirs.retain(|dir| !dir.as_os_str().is_empty());
    for dir in programs.into_iter().filter_map(Path::parent) {
        if !dirs.iter().any(|known| known == dir) {
            dirs.push(dir.to_owned());
        }
    }
    env::join_paths(dirs).unwrap_or(current).to_string_lossy().into_owned()
}

/// Writes the files that [`variables`] points to.
pub(crate) fn write_files(folder: &Folder, endpoint: &Endpoint) -> Result<(), Error> {
    // SSL_CERT_FILE replaces a program's roots, so the shell's other HTTPS needs them repeated.
    let chosen = env::var_os("SSL_CERT_FILE").map(PathBuf::from);
    let mut bundles = chosen.into_iter().chain(SYSTEM_BUNDLES.map(PathBuf::from));
    let roots = bundles.find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    files::write(&folder.trust_bundle(), format!("{}{roots}", endpoint.ca_pem))?;

    // With the cloud already chosen, `az login` cannot go to the real one by mistake.
    let (az, url) = (folder.az_config(), &endpoint.url);
    files::create_private_dir(&az)?;
    files::write(&az.join("config"), "[cloud]\nname = HullformSandbox\n")?;
    let cloud = format!(
        "[HullformSandbox]\n\
         profile = latest\n\
         endpoint_resource_manager = {url}/\n\
         endpoint_management = {url}/\n\
         endpoint_active_directory = {url}\n\
         endpoint_active_directory_resource_id = {url}/\n\
         endpoint_microsoft_graph_resource_id = {url}/\n"
    );
    files::write(&az.join("clouds.config"), cloud)
}
