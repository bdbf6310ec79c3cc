//! The requests that the store makes, and what their failures mean.

use std::collections::HashMap;
use std::error::Error as _;
use std::fmt;
use std::num::NonZero;
use std::sync::Arc;

use async_trait::async_trait;
use azure_core::error::ErrorKind;
use azure_core::http::policies::{Policy, PolicyResult};
use azure_core::http::{
    ClientOptions, Context, Etag, ExponentialRetryOptions, Request, RequestContent, RetryOptions,
    Transport,
};
use azure_core::time::Duration;
use azure_core::{Error, Result};
use azure_storage_blob::models::{
    AppendBlobClientCreateOptions, BlobClientDownloadOptions, BlobClientGetPropertiesResultHeaders,
    BlobContainerClientListBlobsOptions, BlobType, LeaseState,
};
use azure_storage_blob::{BlobClient, BlobContainerClient, BlobContainerClientOptions};
use futures::TryStreamExt;
use hullform_model::Diagnostic;
use hullform_net::SdkClient;
use hullform_net::trace::Service;

use super::address::{BlobAccess, BlobAddress, HISTORY, TokenSource};
use crate::fault::Fault;

const SCOPE: &str = "https://storage.azure.com/.default";
/// A blob comes in one request, since it may grow between two.
const WHOLE: NonZero<usize> = NonZero::new(1 << 31).unwrap();

pub(super) type Metadata = HashMap<String, String>;

pub(super) struct Client {
    container: BlobContainerClient,
    key: String,
}

pub(super) struct Properties {
    pub(super) etag: Option<Etag>,
    pub(super) length: u64,
    pub(super) metadata: Metadata,
    pub(super) is_appendable: bool,
    pub(super) is_leased: bool,
}

pub(super) struct Download {
    pub(super) body: Vec<u8>,
    pub(super) metadata: Metadata,
    pub(super) is_appendable: bool,
}

impl Client {
    pub(super) fn new(
        address: &BlobAddress,
        access: BlobAccess,
        http: reqwest::Client,
    ) -> Result<Self> {
        let mut url = address.endpoint().clone();
        url.set_path(&format!("{}/{}", url.path().trim_end_matches('/'), address.container()));
        let mut client_options = ClientOptions {
            transport: Some(Transport::new(Arc::new(SdkClient(Service::BlobStorage, http)))),
            // The SDK's default takes a minute to report a server that is not there.
            retry: RetryOptions::exponential(ExponentialRetryOptions {
                initial_delay: Duration::milliseconds(200),
                max_retries: 4,
                max_total_elapsed: Duration::seconds(20),
                max_delay: Duration::seconds(2),
            }),
            ..ClientOptions::default()
        };
        match access {
            BlobAccess::Signature(query) => {
                url.set_query(Some(query.trim().trim_start_matches('?')))
            }
            BlobAccess::Entra(tokens) if url.scheme() == "https" => {
                client_options.per_try_policies.push(Arc::new(Bearer(tokens)));
            }
            BlobAccess::Entra(_) => {
                let error = Diagnostic::error("an Entra token is never sent over plain http")
                    .hint("give `blob_endpoint` an https URL, or set ARM_SAS_TOKEN");
                return Err(Error::new(ErrorKind::Credential, error));
            }
        }
        let options = BlobContainerClientOptions { client_options, ..Default::default() };
        let container = BlobContainerClient::new(url, None, Some(options))?;
        Ok(Self { container, key: address.key().to_owned() })
    }

    pub(super) fn state(&self) -> BlobClient {
        self.container.blob_client(&self.key)
    }

    pub(super) fn archived(&self, name: &str) -> BlobClient {
        self.container.blob_client(&format!("{}{HISTORY}{name}", self.key))
    }

    pub(super) async fn list_history(&self) -> Result<Vec<String>> {
        let prefix = format!("{}{HISTORY}", self.key);
        let options = BlobContainerClientListBlobsOptions {
            prefix: Some(prefix.clone()),
            ..Default::default()
        };
        let blobs: Vec<_> = self.container.list_blobs(Some(options))?.try_collect().await?;
        let names = blobs.into_iter().filter_map(|blob| blob.name);
        Ok(names.filter_map(|name| name.strip_prefix(&prefix).map(str::to_owned)).collect())
    }

    pub(super) async fn properties(&self) -> Result<Option<Properties>> {
        let Some(reply) = optional(self.state().get_properties(None).await)? else {
            return Ok(None);
        };
        Ok(Some(Properties {
            etag: reply.etag()?,
            length: reply.content_length()?.unwrap_or_default(),
            metadata: reply.metadata()?,
            is_appendable: reply.blob_type()? == Some(BlobType::AppendBlob),
            is_leased: reply.lease_state()? == Some(LeaseState::Leased),
        }))
    }

    /// Creates the state's blob, empty, unless somebody has.
    pub(super) async fn create(&self, metadata: Metadata) -> Result<()> {
        let options = AppendBlobClientCreateOptions {
            if_none_match: Some("*".into()),
            metadata: Some(metadata),
            ..Default::default()
        };
        match self.state().append_blob_client().create(Some(options)).await {
            Err(error) if !matches!(code(&error), "BlobAlreadyExists" | "LeaseIdMissing") => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn upload(&self, name: &str, contents: Vec<u8>) -> Result<()> {
        self.archived(name).upload(RequestContent::from(contents), None).await.map(drop)
    }
}

pub(super) async fn download(blob: BlobClient) -> Result<Option<Download>> {
    let options = BlobClientDownloadOptions { partition_size: Some(WHOLE), ..Default::default() };
    let Some(reply) = optional(blob.download(Some(options)).await)? else { return Ok(None) };
    Ok(Some(Download {
        body: reply.body.collect().await?.into(),
        metadata: reply.properties.metadata,
        is_appendable: reply.properties.blob_type == Some(BlobType::AppendBlob),
    }))
}

/// Only the service's own word that a blob is missing counts, and no other 404.
pub(super) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if code(&error) == "BlobNotFound" => Ok(None),
        other => other.map(Some),
    }
}

/// The service's name for an error, or nothing.
pub(super) fn code(error: &Error) -> &str {
    match error.kind() {
        ErrorKind::HttpResponse { error_code: Some(code), .. }
            if code.chars().all(|c| c.is_ascii_alphanumeric()) =>
        {
            code
        }
        _ => "",
    }
}

/// Whether the same request may yet succeed.
pub(super) fn is_passing(error: &Error) -> bool {
    match error.http_status().map(u16::from) {
        Some(status) => matches!(status, 408 | 429 | 500..),
        None => matches!(error.kind(), ErrorKind::Io | ErrorKind::Connection),
    }
}

/// Neither the server's message nor the HTTP client's is passed on: both can quote a signature.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let causes = || std::iter::successors(error.source(), |&cause| cause.source());
        let ours = error.downcast_ref().or_else(|| causes().find_map(|cause| cause.downcast_ref()));
        if let Some(diagnostic) = ours {
            return Self::Explained(Diagnostic::clone(diagnostic));
        }
        let Some(status) = error.http_status().map(u16::from) else {
            let cause = causes().last().map_or_else(|| error.to_string(), ToString::to_string);
            let why =
                format!("The request failed: {}.", cause.split('?').next().unwrap_or_default());
            let hint = hullform_net::advice(&why)
                .unwrap_or("check the storage account's name, the network and any proxy");
            return Self::Unusable { why, hint: Some(hint) };
        };
        let hint = match (status, code(&error)) {
            (409 | 412, code) if code.starts_with("Lease") => {
                return Self::LockLost("its lease ran out or was taken away");
            }
            (_, "ContainerNotFound") => {
                Some("check `container_name`; Hullform creates no container")
            }
            (401 | 403, _) => Some(
                "an identity needs the role Storage Blob Data Contributor, and a SAS the \
                 permissions `racwdl` and time left; to read, Reader and `r` are enough",
            ),
            _ => None,
        };
        let answer = format!("{status} {}", code(&error));
        Self::Unusable { why: format!("The server answered {}.", answer.trim_end()), hint }
    }
}

struct Bearer(Arc<dyn TokenSource>);

#[async_trait]
impl Policy for Bearer {
    async fn send(
        &self,
        context: &Context,
        request: &mut Request,
        next: &[Arc<dyn Policy>],
    ) -> PolicyResult {
        // A slow sign-in must get to its end, though a renewal of the lease gives up on it.
        let source = Arc::clone(&self.0);
        let token = tokio::spawn(async move { source.token(SCOPE).await }).await;
        let token = token.map_err(|panic| Error::new(ErrorKind::Credential, panic))?;
        let token = token.map_err(|refusal| Error::new(ErrorKind::Credential, refusal))?;
        request.insert_header("authorization", format!("Bearer {token}"));
        next[0].send(context, request, &next[1..]).await
    }
}

impl fmt::Debug for Bearer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Bearer")
    }
}
