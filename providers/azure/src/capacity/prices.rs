//! The Azure Retail Prices API, which needs no sign-in, and a cache of its answers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hullform_model::host::Host;
use hullform_model::provider::machines::Sizes;
use hullform_model::{Diagnostic, Json};
use hullform_net::trace::Service;
use reqwest::Response;
use serde::{Deserialize, Serialize};
use url::Url;
use uuid::Uuid;

use super::Request;
use crate::arm::odata_string;
use crate::connection::http_client;

/// Names another endpoint, or with `off` none.
pub const PRICES_VARIABLE: &str = "HULLFORM_PRICES_URL";
const ENDPOINT: &str = "https://prices.azure.com/api/retail/prices";
const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// An answer of up to this age is better than none.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LOOKUP_LIMIT: Duration = Duration::from_secs(30);
/// A longer filter is refused, so the whole region is asked for.
const MOST_NAMED: usize = 10;
const HOURS_PER_MONTH: f64 = 730.0;

/// What each size costs in one region.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Prices(pub BTreeMap<String, Vec<Price>>);

#[derive(Serialize, Deserialize)]
pub(super) struct Price {
    pub is_spot: bool,
    pub is_windows: bool,
    pub monthly_cents: u64,
}

impl Prices {
    pub(super) async fn look_up(
        host: &Host,
        region: Option<&str>,
        requests: &[Request],
        is_offline: bool,
    ) -> Result<Self, Diagnostic> {
        let region = region.ok_or_else(|| Diagnostic::error("they differ by region"))?;
        let url = query(host, region, requests)?;
        let file = cache_file(host, &url);
        if let Some(fresh) = Self::cached(&file, FRESH_FOR) {
            return Ok(fresh);
        }
        let fetched = match is_offline {
            true => Err(Diagnostic::error("the plan is offline, and none are cached")),
            false => tokio::time::timeout(LOOKUP_LIMIT, Self::fetch(host, url))
                .await
                .unwrap_or_else(|_| Err(Diagnostic::error("the look-up took too long"))),
        };
        // The cache is only a convenience.
        fetched
            .inspect(|prices| drop(prices.store(&file)))
            .or_else(|error| Self::cached(&file, KEPT_FOR).ok_or(error))
    }

    async fn fetch(host: &Host, first: Url) -> Result<Self, Diagnostic> {
        let failed = |error: reqwest::Error| {
            Diagnostic::error("the look-up failed").caused_by(&error.without_url())
        };
        let (http, mut prices, mut next) =
            (http_client(host)?, Self::default(), Some(first.clone()));
        while let Some(url) = next {
            if url.origin() != first.origin() {
                return Err(Diagnostic::error("the answer leads to another host"));
            }
            host.may_reach(&url)?;
            let response = hullform_net::send(Service::Prices, http.get(url)).await;
            let response = response.and_then(Response::error_for_status).map_err(failed)?;
            let page: Json = response.json().await.map_err(failed)?;
            let items = page["Items"]
                .as_array()
                .ok_or_else(|| Diagnostic::error("the answer lists no prices"))?;
            for (size, price) in items.iter().filter_map(Price::of) {
                prices.0.entry(size.to_owned()).or_default().push(price);
            }
            next = page["NextPageLink"].as_str().and_then(|link| Url::parse(link).ok());
        }
        Ok(prices)
    }

    fn cached(file: &Path, most_age: Duration) -> Option<Self> {
        age(file).filter(|age| *age < most_age)?;
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    /// A reader that meets half a file finds it invalid, and asks again.
    fn store(&self, file: &Path) -> std::io::Result<()> {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        for other in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
            if age(&other).is_some_and(|age| age > KEPT_FOR) {
                fs::remove_file(other)?;
            }
        }
        fs::write(file, serde_json::to_vec(self)?)
    }
}

impl Price {
    fn of(item: &Json) -> Option<(&str, Self)> {
        let text = |field: &str| item[field].as_str().unwrap_or_default();
        let is_machine = text("unitOfMeasure") == "1 Hour"
            && text("type") == "Consumption"
            && !text("meterName").ends_with(" Low Priority")
            && !text("productName").replace(' ', "").contains("CloudServices");
        let hourly = item["retailPrice"].as_f64().filter(|price| is_machine && *price > 0.0)?;
        let price = Self {
            is_spot: text("skuName").ends_with(" Spot"),
            is_windows: text("productName").ends_with(" Windows"),
            monthly_cents: (hourly * HOURS_PER_MONTH * 100.0).round() as u64,
        };
        Some((item["armSkuName"].as_str()?, price))
    }
}

fn query(host: &Host, region: &str, requests: &[Request]) -> Result<Url, Diagnostic> {
    let mut url = match host.var(PRICES_VARIABLE).unwrap_or(ENDPOINT) {
        "off" => return Err(Diagnostic::error(format!("{PRICES_VARIABLE} is off"))),
        text => Url::parse(text).map_err(|error| {
            Diagnostic::error(format!("{PRICES_VARIABLE} is no URL")).caused_by(&error)
        })?,
    };
    let mut filter = format!(
        "serviceName eq 'Virtual Machines' and priceType eq 'Consumption' and armRegionName eq {}",
        odata_string(region)
    );
    if let Some(names) = named_sizes(requests) {
        let tests: Vec<_> =
            names.into_iter().map(|name| format!("armSkuName eq {}", odata_string(name))).collect();
        filter += &format!(" and ({})", tests.join(" or "));
    }
    url.query_pairs_mut()
        .append_pair("api-version", "2023-01-01-preview")
        .append_pair("$filter", &filter);
    Ok(url)
}

/// `None` if it takes the whole region's prices. A filter minds case, where the rest of Azure does not.
fn named_sizes(requests: &[Request]) -> Option<BTreeSet<&str>> {
    let mut names = BTreeSet::new();
    for fleet in requests.iter().flat_map(|it| it.demand.before.iter().chain(&it.demand.after)) {
        match &fleet.sizes {
            Sizes::Named(named) => names.extend(named.iter().map(String::as_str)),
            Sizes::Matching(_) => return None,
            Sizes::Unknown => {}
        }
    }
    let is_canonical = |name: &&str| {
        name.strip_prefix("Standard_").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    ((1..=MOST_NAMED).contains(&names.len()) && names.iter().all(is_canonical)).then_some(names)
}

fn cache_file(host: &Host, url: &Url) -> PathBuf {
    let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, url.as_str().as_bytes());
    host.cache_dir.join("prices").join(format!("{name}.json"))
}

fn age(file: &Path) -> Option<Duration> {
    fs::metadata(file).ok()?.modified().ok()?.elapsed().ok()
}
