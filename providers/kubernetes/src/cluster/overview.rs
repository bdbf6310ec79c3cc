//! Reading many objects of one kind and namespace with a few lists, in place of a request for each.
//!
//! What was listed is not read again, so this is for plans, and never for a step that writes or waits.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hullform_model::Json;

use super::api::escape;
use super::{ApiError, Cluster, items_of};
use crate::ObjectRef;

const PAGE: usize = 500;
/// A page costs about as much as this many single reads. So few of ours among many of others' are
/// read singly.
const READS_PER_PAGE: usize = 20;
/// Reads that begin together are counted together.
const GATHERING: Duration = Duration::from_millis(2);

/// By the path of the collection.
#[derive(Default)]
pub(super) struct Overview(Mutex<HashMap<String, Arc<Collection>>>);

#[derive(Default)]
struct Collection {
    reads: AtomicUsize,
    listed: tokio::sync::Mutex<Listed>,
}

#[derive(Default)]
struct Listed {
    /// By name. An object is handed out once.
    objects: HashMap<String, Option<Json>>,
    pages: usize,
    rest: Rest,
}

#[derive(Default)]
enum Rest {
    #[default]
    All,
    After(String),
    Nothing,
    /// An identity may well have the right to read objects, and not to list them.
    Refused,
}

enum Finding {
    Present(Json),
    Absent,
    Open,
}

impl Cluster {
    /// Like [`Self::get`], as of some moment since the first call.
    pub async fn observe(&self, object: &ObjectRef) -> Result<Option<Json>, ApiError> {
        match self.look_up(object).await? {
            Finding::Present(live) => Ok(Some(live)),
            // A proxy may filter lists, so only the object's own address can prove it gone.
            Finding::Absent | Finding::Open => self.get(object).await,
        }
    }

    /// Like [`Self::observe`], for a name that should be free and that apply checks again.
    pub(crate) async fn namesake(&self, object: &ObjectRef) -> Result<Option<Json>, ApiError> {
        match self.look_up(object).await? {
            Finding::Present(live) => Ok(Some(live)),
            Finding::Absent => Ok(None),
            Finding::Open => self.get(object).await,
        }
    }

    async fn look_up(&self, object: &ObjectRef) -> Result<Finding, ApiError> {
        let endpoint = self.api.any_endpoint(&object.api_version, &object.kind).await?;
        // A list would bring other people's Secrets.
        let Some(endpoint) = endpoint.filter(|_| object.kind != "Secret") else {
            return Ok(Finding::Open);
        };
        let path = endpoint.collection(Some(object.namespace_or_default()))?;
        let collection = self.overview.collection(&path);
        if collection.reads.fetch_add(1, Ordering::Relaxed) < READS_PER_PAGE {
            tokio::time::sleep(GATHERING).await;
        }
        let mut listed = collection.listed.lock().await;
        loop {
            if let Some(found) = listed.objects.get_mut(&object.name) {
                return Ok(found.take().map_or(Finding::Open, Finding::Present));
            }
            let is_worth_it =
                collection.reads.load(Ordering::Relaxed) / READS_PER_PAGE > listed.pages;
            let from = match &listed.rest {
                Rest::Nothing => return Ok(Finding::Absent),
                Rest::All if is_worth_it => String::new(),
                Rest::After(token) if is_worth_it => format!("&continue={}", escape(token)),
                _ => return Ok(Finding::Open),
            };
            let page = self.api.get(&format!("{path}?limit={PAGE}{from}")).await;
            listed.add(page.ok().flatten(), &object.kind);
        }
    }
}

impl Overview {
    fn collection(&self, path: &str) -> Arc<Collection> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(all.entry(path.to_owned()).or_default())
    }
}

impl Listed {
    fn add(&mut self, page: Option<Json>, kind: &str) {
        let Some(page) = page.filter(|page| page["items"].is_array()) else {
            self.rest = Rest::Refused;
            return;
        };
        let token = page["metadata"]["continue"].as_str().filter(|token| !token.is_empty());
        self.rest = token.map_or(Rest::Nothing, |token| Rest::After(token.to_owned()));
        self.pages += 1;
        let named = |item: Json| Some((item["metadata"]["name"].as_str()?.to_owned(), Some(item)));
        self.objects.extend(items_of(page, kind).into_iter().filter_map(named));
    }
}
