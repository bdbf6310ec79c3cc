//! Public and private DNS zones. Their record sets have no rules.

use serde_json::{Value, json};

use super::{Place, Service, Type, UNLISTED, references, require};
use crate::azure::address::is_within;
use crate::azure::{Address, Fault, State};
use crate::json::Json;

const NAME_SERVERS: [&str; 2] = ["ns1.dns.invalid.", "ns2.dns.invalid."];
const PRIVATE_HOST: &str = "private.dns.invalid";

pub(super) const TYPES: &[Type] = &[
    Type {
        name: "Microsoft.Network/dnszones",
        service: Service::Dns,
        place: Place::Global,
        defaults: || json!({"tags": {}, "properties": {"zoneType": "Public"}}),
        computed: |_, _| {
            json!({
                "maxNumberOfRecordSets": 10000,
                "numberOfRecordSets": 2,
                "nameServers": NAME_SERVERS,
            })
        },
        born_with: || {
            let servers = NAME_SERVERS.map(|server| json!({"nsdname": server}));
            let soa = authority(NAME_SERVERS[0], "minimumTTL", 300);
            vec![
                ("SOA/@", json!({"properties": {"TTL": 3600, "SOARecord": soa}})),
                ("NS/@", json!({"properties": {"TTL": 172_800, "NSRecords": servers}})),
            ]
        },
        check: check_zone,
        ..UNLISTED
    },
    Type {
        name: "Microsoft.Network/privateDnsZones",
        service: Service::PrivateDns,
        place: Place::Global,
        computed: |_, _| {
            json!({
                "maxNumberOfRecordSets": 25000,
                "maxNumberOfVirtualNetworkLinks": 1000,
                "maxNumberOfVirtualNetworkLinksWithRegistration": 100,
                "numberOfRecordSets": 1,
            })
        },
        born_with: || {
            let soa = authority(PRIVATE_HOST, "minimumTtl", 10);
            vec![("SOA/@", json!({"properties": {"ttl": 3600, "soaRecord": soa}}))]
        },
        check: check_zone,
        ..UNLISTED
    },
    Type {
        name: "Microsoft.Network/privateDnsZones/SOA",
        place: Place::Child,
        computed: |_, _| json!({"soaRecord": {"host": PRIVATE_HOST, "serialNumber": 1}}),
        ..UNLISTED
    },
    Type {
        name: "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
        service: Service::PrivateDns,
        place: Place::Global,
        defaults: || json!({"properties": {"registrationEnabled": false}}),
        computed: |_, _| json!({"virtualNetworkLinkState": "Completed"}),
        fixed: &["properties.virtualNetwork.id"],
        check: check_link,
        ..UNLISTED
    },
];

/// The two services spell the last field differently.
fn authority(host: &str, minimum_ttl: &str, seconds: u32) -> Value {
    json!({
        "host": host,
        "email": "hostmaster.dns.invalid",
        "serialNumber": 1,
        "refreshTime": 3600,
        "retryTime": 300,
        "expireTime": 2_419_200,
        minimum_ttl: seconds,
    })
}

fn check_zone(zone: &Value, _: &State) -> Result<(), Fault> {
    let name = zone["name"].text();
    let valid = name.contains('.') && name.split('.').all(|label| (1..=63).contains(&label.len()));
    require(valid, "BadRequest", format!("'{name}' is not a domain name of two or more labels."))
}

fn check_link(link: &Value, state: &State) -> Result<(), Fault> {
    let network = link["properties"]["virtualNetwork"]["id"].text();
    let missing = format!("There is no virtual network '{network}'.");
    require(state.get(network).is_some(), "BadRequest", missing)?;
    let zone = Address::parse(link["id"].text()).parent;
    let rival = references::users(state, network)
        .any(|other| other["id"] != link["id"] && is_within(other["id"].text(), &zone));
    if rival {
        return Err(Fault::conflict("Conflict", "The zone is already linked to this network."));
    }
    Ok(())
}
