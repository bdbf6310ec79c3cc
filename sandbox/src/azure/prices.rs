//! The Retail Prices API, with made-up prices for the catalogue's sizes.

use axum::http::{StatusCode, Uri};
use serde_json::{Value, json};

use super::reply::Reply;
use super::{Cloud, subscription};
use crate::json::Json;
use crate::machines::{self, SPOT_PERCENT, Size};

const WINDOWS_CENTS_PER_CPU: u32 = 4;

/// What a meter's name ends with, and its price as a percentage of the regular one.
const METERS: [(&str, u32); 3] = [(" Low Priority", 25), (" Spot", SPOT_PERCENT), ("", 100)];

const LONGEST_PAGE: usize = 100;

/// A field, and the value that it must have.
type Comparison<'a> = (&'a str, &'a str);

/// Needs no sign-in. Even a short answer takes two pages.
pub(super) fn list(cloud: &Cloud, uri: &Uri) -> Reply {
    if cloud.state().mishaps.conditions.no_prices {
        return refusal(StatusCode::SERVICE_UNAVAILABLE, "The sandbox was told to have no prices.");
    }
    let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let (skip, query): (Vec<_>, Vec<_>) = query.partition(|(name, _)| name == "$skip");
    let filter = query.iter().find(|(name, _)| name == "$filter").map_or("", |(_, it)| it);
    let skip = skip.first().map_or(Some(0), |(_, it)| it.parse::<usize>().ok());
    let (Some(clauses), Some(skip)) = (clauses(filter), skip) else {
        return refusal(StatusCode::BAD_REQUEST, "Invalid OData parameters supplied");
    };
    let rows = matching(&clauses);
    let length = rows.len().div_ceil(2).min(LONGEST_PAGE);
    let page: Vec<_> = rows.iter().skip(skip).take(length).collect();
    let end = skip.saturating_add(length);
    let next = (end < rows.len()).then(|| {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&query)
            .append_pair("$skip", &end.to_string())
            .finish();
        format!("{}{}?{query}", cloud.url, uri.path())
    });
    Reply::ok(json!({
        "BillingCurrency": "USD",
        "CustomerEntityId": "Default",
        "CustomerEntityType": "Retail",
        "Items": page,
        "NextPageLink": next,
        "Count": page.len(),
    }))
}

/// Reads `a eq 'x' and (b eq 'y' or b eq 'z')`: one comparison of each clause must hold.
fn clauses(filter: &str) -> Option<Vec<Vec<Comparison<'_>>>> {
    let clauses = filter.split(" and ").map(str::trim).filter(|clause| !clause.is_empty());
    clauses.map(|it| it.trim_matches(['(', ')']).split(" or ").map(comparison).collect()).collect()
}

fn comparison(text: &str) -> Option<Comparison<'_>> {
    let (field, quoted) = text.split_once(" eq ")?;
    let field = match field.trim() {
        "priceType" => "type",
        known @ ("serviceName" | "armRegionName" | "armSkuName") => known,
        _ => return None,
    };
    Some((field, quoted.trim().strip_prefix('\'')?.strip_suffix('\'')?))
}

fn matching(clauses: &[Vec<Comparison<'_>>]) -> Vec<Value> {
    // Spares building the rows of every other region.
    let may_match = |region: &&str| {
        let allows = |(field, value): &Comparison<'_>| *field != "armRegionName" || value == region;
        clauses.iter().all(|clause| clause.iter().any(allows))
    };
    let matches = |row: &Value| {
        clauses.iter().all(|it| it.iter().any(|(field, value)| row[field].text() == *value))
    };
    let regions = subscription::regions().filter(may_match);
    let offers = regions.flat_map(|region| machines::catalog().map(move |name| (region, name)));
    offers.flat_map(|(region, name)| rows(region, &name)).filter(matches).collect()
}

/// The plain Linux price comes last.
fn rows(region: &str, name: &str) -> Vec<Value> {
    let Some(size) = Size::of(name) else { return Vec::new() };
    let linux = size.cents_per_hour();
    let windows = linux + size.cpus * WINDOWS_CENTS_PER_CPU;
    let label = name.trim_start_matches("Standard_").replace('_', " ");
    let series = machines::family(name).replace("Family", "").split_off("standard".len());
    let row = |system: &str, cents: u32, (meter, percent): (&str, u32)| {
        let price = f64::from(cents * percent) / 10_000.0;
        json!({
            "currencyCode": "USD",
            "tierMinimumUnits": 0.0,
            "retailPrice": price,
            "unitPrice": price,
            "armRegionName": region,
            "location": region,
            "effectiveStartDate": "2026-01-01T00:00:00Z",
            "meterName": format!("{label}{meter}"),
            "productName": format!("Virtual Machines {} Series{system}", series.trim()),
            "skuName": format!("{label}{meter}"),
            "serviceName": "Virtual Machines",
            "serviceFamily": "Compute",
            "unitOfMeasure": "1 Hour",
            "type": "Consumption",
            "isPrimaryMeterRegion": true,
            "armSkuName": name,
        })
    };
    let systems = [(" Windows", windows), ("", linux)].into_iter();
    systems.flat_map(|(system, cents)| METERS.map(|meter| row(system, cents, meter))).collect()
}

fn refusal(status: StatusCode, message: &str) -> Reply {
    let code = status.canonical_reason().unwrap_or_default().replace(' ', "");
    Reply::new(status, json!({"Error": {"Code": code, "Message": message}}))
}
