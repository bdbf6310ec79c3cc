//! Virtual networks, security groups, public addresses and load balancers.

use axum::http::StatusCode;
use ipnet::IpNet;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Place, Service, Type, UNLISTED, kept_or, require};
use crate::azure::address::prefixes;
use crate::azure::{Fault, State};
use crate::json::{Json, merged};

const SUBNET: &str = "Microsoft.Network/virtualNetworks/subnets";
const OUTBOUND_RULE: &str = "Microsoft.Network/loadBalancers/outboundRules";

const TOP: Type = Type {
    service: Service::Network,
    place: Place::Regional,
    computed: |_, before| guid(before),
    ..UNLISTED
};
const CHILD: Type = Type { service: Service::Network, place: Place::Child, ..UNLISTED };
const PART: Type = Type { place: Place::Part, ..CHILD };

pub(super) const TYPES: &[Type] = &[
    Type {
        name: "Microsoft.Network/virtualNetworks",
        defaults: || {
            json!({"properties": {
                "enableDdosProtection": false,
                "privateEndpointVNetPolicies": "Disabled",
                "virtualNetworkPeerings": [],
            }})
        },
        inline: &["subnets"],
        keeps_children_since: Some("2023-11-01"),
        check: check_network,
        ..TOP
    },
    Type {
        name: SUBNET,
        defaults: || {
            json!({"properties": {
                "delegations": [],
                "privateEndpointNetworkPolicies": "Disabled",
                "privateLinkServiceNetworkPolicies": "Enabled",
            }})
        },
        in_use: Some("InUseSubnetCannotBeDeleted"),
        ..CHILD
    },
    Type {
        name: "Microsoft.Network/networkSecurityGroups",
        computed: |_, before| {
            merged(guid(before), json!({"defaultSecurityRules": default_rules()}))
        },
        inline: &["securityRules"],
        backlinks: &[("subnets", SUBNET)],
        in_use: Some("InUseNetworkSecurityGroupCannotBeDeleted"),
        check: check_priorities,
        ..TOP
    },
    Type {
        name: "Microsoft.Network/networkSecurityGroups/securityRules",
        defaults: || {
            json!({"properties": {
                "sourcePortRanges": [],
                "destinationPortRanges": [],
                "sourceAddressPrefixes": [],
                "destinationAddressPrefixes": [],
            }})
        },
        // azurerm writes a group's rules in parallel, and does not retry a 409.
        when_busy: (StatusCode::TOO_MANY_REQUESTS, "RetryableErrorDueToAnotherOperation"),
        check: check_rule,
        ..CHILD
    },
    Type {
        name: "Microsoft.Network/publicIPAddresses",
        defaults: || {
            json!({
                "sku": {"name": "Standard", "tier": "Regional"},
                "properties": {
                    "publicIPAddressVersion": "IPv4",
                    "publicIPAllocationMethod": "Dynamic",
                    "idleTimeoutInMinutes": 4,
                    "ipTags": [],
                    "ddosSettings": {"protectionMode": "VirtualNetworkInherited"},
                },
            })
        },
        computed: allocate,
        fixed: &["zones", "sku.tier", "properties.publicIPAddressVersion"],
        in_use: Some("PublicIPAddressCannotBeDeleted"),
        check: |address, _| {
            require(
                address["sku"]["name"] == "Basic"
                    || address["properties"]["publicIPAllocationMethod"] == "Static",
                "StandardAndStandardV2SkuPublicIPAddressesMustBeStatic",
                "A Standard public address must be Static.",
            )
        },
        ..TOP
    },
    Type {
        name: "Microsoft.Network/loadBalancers",
        defaults: || json!({"sku": {"name": "Standard", "tier": "Regional"}}),
        fixed: &["sku.name", "sku.tier"],
        inline: &[
            "frontendIPConfigurations",
            "backendAddressPools",
            "probes",
            "loadBalancingRules",
            "inboundNatRules",
            "outboundRules",
        ],
        ..TOP
    },
    Type {
        name: "Microsoft.Network/loadBalancers/frontendIPConfigurations",
        defaults: || json!({"properties": {"privateIPAllocationMethod": "Dynamic"}}),
        backlinks: &[("outboundRules", OUTBOUND_RULE)],
        check: |frontend, _| {
            let has = |field: &str| frontend["properties"][field]["id"].is_string();
            require(
                has("subnet") != (has("publicIPAddress") || has("publicIPPrefix")),
                "FrontendIPConfigurationHasNoSubnetOrPublicIP",
                "A frontend has either a subnet or a public address.",
            )
        },
        ..PART
    },
    Type {
        name: "Microsoft.Network/loadBalancers/backendAddressPools",
        defaults: || json!({"properties": {"loadBalancerBackendAddresses": []}}),
        backlinks: &[("outboundRules", OUTBOUND_RULE)],
        in_use: Some("InvalidResourceReference"),
        ..CHILD
    },
    Type {
        name: "Microsoft.Network/loadBalancers/probes",
        defaults: || json!({"properties": {"intervalInSeconds": 15, "numberOfProbes": 2, "probeThreshold": 1}}),
        check: check_probe,
        ..PART
    },
    Type { name: "Microsoft.Network/loadBalancers/loadBalancingRules", ..PART },
    Type { name: "Microsoft.Network/loadBalancers/inboundNatRules", ..CHILD },
    Type {
        name: OUTBOUND_RULE,
        defaults: || {
            json!({"properties": {
                "allocatedOutboundPorts": 1024,
                "enableTcpReset": false,
                "idleTimeoutInMinutes": 4,
            }})
        },
        check: |rule, _| {
            let rule = &rule["properties"];
            require(
                rule["backendAddressPool"]["id"].is_string()
                    && !rule["frontendIPConfigurations"].items().is_empty(),
                "InvalidRequestFormat",
                "An outbound rule needs a backend pool and a frontend.",
            )
        },
        ..PART
    },
];

fn guid(before: &Value) -> Value {
    json!({"resourceGuid": kept_or(before, "resourceGuid", Uuid::new_v4().to_string())})
}

/// Addresses come from the ranges that are reserved for documentation.
fn allocate(address: &Value, before: &Value) -> Value {
    let (properties, [host, ..]) = (&address["properties"], Uuid::new_v4().into_bytes());
    let ip = match properties["publicIPAddressVersion"].text() {
        "IPv6" => format!("2001:db8::{host:x}"),
        _ => format!("203.0.113.{host}"),
    };
    let is_static = properties["publicIPAllocationMethod"] == "Static";
    let dns = properties["dnsSettings"]["domainNameLabel"].as_str().map(|label| {
        json!({"fqdn": format!("{label}.{}.cloudapp.azure.com", address["location"].text())})
    });
    json!({
        "resourceGuid": guid(before)["resourceGuid"],
        "ipAddress": is_static.then(|| kept_or(before, "ipAddress", ip)),
        "dnsSettings": dns,
    })
}

fn default_rules() -> Vec<Value> {
    let rules = [
        ("AllowVnetInBound", 65000, "VirtualNetwork", "VirtualNetwork"),
        ("AllowAzureLoadBalancerInBound", 65001, "AzureLoadBalancer", "*"),
        ("DenyAllInBound", 65500, "*", "*"),
        ("AllowVnetOutBound", 65000, "VirtualNetwork", "VirtualNetwork"),
        ("AllowInternetOutBound", 65001, "*", "Internet"),
        ("DenyAllOutBound", 65500, "*", "*"),
    ];
    let rule = |(name, priority, source, destination): (&str, u16, &str, &str)| {
        json!({"name": name, "properties": {
            "access": if name.starts_with("Allow") { "Allow" } else { "Deny" },
            "direction": if name.ends_with("InBound") { "Inbound" } else { "Outbound" },
            "priority": priority,
            "protocol": "*",
            "sourceAddressPrefix": source,
            "sourcePortRange": "*",
            "destinationAddressPrefix": destination,
            "destinationPortRange": "*",
        }})
    };
    rules.map(rule).into()
}

fn check_network(network: &Value, _: &State) -> Result<(), Fault> {
    let space = prefixes(&network["properties"]["addressSpace"])?;
    let mut taken: Vec<IpNet> = Vec::new();
    for subnet in network["properties"]["subnets"].items() {
        for range in prefixes(&subnet["properties"])? {
            let subnet = format!("The subnet '{}', {range},", subnet["name"].text());
            require(
                space.iter().any(|space| space.contains(&range)),
                "NetcfgSubnetRangeOutsideVnet",
                format!("{subnet} lies outside the network's address space."),
            )?;
            require(
                !taken.iter().any(|other| other.contains(&range) || range.contains(other)),
                "NetcfgSubnetRangesOverlap",
                format!("{subnet} overlaps another."),
            )?;
            taken.push(range);
        }
    }
    Ok(())
}

fn check_priorities(group: &Value, _: &State) -> Result<(), Fault> {
    let mut taken = Vec::new();
    for rule in group["properties"]["securityRules"].items() {
        let slot = (&rule["properties"]["direction"], &rule["properties"]["priority"]);
        let problem = format!("{} has the priority and direction of another rule.", rule["name"]);
        require(!taken.contains(&slot), "SecurityRuleConflict", problem)?;
        taken.push(slot);
    }
    Ok(())
}

fn check_rule(rule: &Value, _: &State) -> Result<(), Fault> {
    let (name, rule) = (&rule["name"], &rule["properties"]);
    require(
        rule["priority"].as_u64().is_some_and(|priority| (100..=4096).contains(&priority)),
        "SecurityRuleInvalidPriority",
        format!("The priority of {name} must be 100 to 4096."),
    )?;
    for side in ["source", "destination"] {
        let given = |field: &str| {
            let value = &rule[format!("{side}{field}")];
            value.is_string() || !value.items().is_empty()
        };
        let addresses = ["AddressPrefix", "AddressPrefixes", "ApplicationSecurityGroups"];
        for forms in [&["PortRange", "PortRanges"][..], &addresses] {
            require(
                forms.iter().filter(|form| given(form)).count() == 1,
                "SecurityRuleParametersMissing",
                format!("{name} needs exactly one {side} {}.", forms.join(" or ")),
            )?;
        }
    }
    Ok(())
}

fn check_probe(probe: &Value, _: &State) -> Result<(), Fault> {
    let (name, probe) = (&probe["name"], &probe["properties"]);
    require(
        probe["protocol"].text().starts_with("Http") == probe["requestPath"].is_string(),
        "InvalidProbeRequestPath",
        format!("{name} needs a request path if its protocol is Http or Https, and only then."),
    )
}
