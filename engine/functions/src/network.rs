//! IP address arithmetic.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use hullform_model::{Type, Value};
use num_bigint::{BigInt, Sign};

use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::signature::{Kind, NUMBER, STRING};

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("cidrcontains", &[STRING, STRING], Kind::Bool, cidrcontains),
    Function::new("cidrhost", &[STRING, NUMBER], Kind::String, cidrhost),
    Function::new("cidrnetmask", &[STRING], Kind::String, cidrnetmask),
    Function::new("cidrsubnet", &[STRING, NUMBER, NUMBER], Kind::String, cidrsubnet),
    Function::new("cidrsubnets", &[STRING, NUMBER], Kind::STRINGS, cidrsubnets).at_least(1),
];

#[derive(Clone, Copy)]
struct Network {
    is_v4: bool,
    first: u128,
    /// The bits after the prefix.
    host_bits: u32,
}

impl Network {
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let width: u32 = if address.contains(':') { 128 } else { 32 };
        let host_bits = width.checked_sub(decimal(length)?.into())?;
        let host = Self::parse_host(address)?;
        // A prefix may reach beyond the IPv4 part of a mapped address.
        let host = match host {
            Self { is_v4: true, first, .. } if host_bits > 32 => {
                Self { is_v4: false, first: 0xffff << 32 | first, ..host }
            }
            _ => host,
        };
        Some(Self { first: host.first & !ones(host_bits), host_bits, ..host })
    }

    /// Go's parser of old read `010` as ten, and Terraform keeps that.
    fn parse_host(text: &str) -> Option<Self> {
        let address = if text.contains(':') {
            text.parse::<Ipv6Addr>().ok()?.to_canonical()
        } else {
            let octets: Vec<u8> = text.split('.').map(decimal).collect::<Option<_>>()?;
            IpAddr::from(<[u8; 4]>::try_from(octets).ok()?)
        };
        let first = match address {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        };
        Some(Self { is_v4: address.is_ipv4(), first, host_bits: 0 })
    }

    fn last(self) -> u128 {
        self.first | ones(self.host_bits)
    }

    fn address(self, bits: u128) -> IpAddr {
        if self.is_v4 { Ipv4Addr::from(bits as u32).into() } else { Ipv6Addr::from(bits).into() }
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = if self.is_v4 { 32 } else { 128 };
        write!(f, "{}/{}", self.address(self.first), width - self.host_bits)
    }
}

fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// The number whose lowest `count` bits are set.
fn ones(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

fn network(call: &Call) -> Outcome<Network> {
    Network::parse(call.text(0)).ok_or_else(|| call.reject(0, "not a prefix such as 10.0.0.0/16"))
}

/// The host bits that remain when an argument lengthens the prefix.
fn remaining_bits(call: &Call, network: Network, at: usize) -> Outcome<u32> {
    let added = u32::try_from(call.count(at)?).unwrap_or(u32::MAX);
    let remaining = network.host_bits.checked_sub(added);
    remaining.ok_or_else(|| Fault::at(at, "would make the prefix longer than an address"))
}

fn fitting(number: BigInt, bits: u32) -> Option<u128> {
    u128::try_from(number).ok().filter(|number| *number <= ones(bits))
}

fn cidrcontains(call: &Call) -> Outcome {
    let outer = network(call)?;
    let inner = Network::parse_host(call.text(1)).or_else(|| Network::parse(call.text(1)));
    let inner = inner.ok_or_else(|| call.reject(1, "neither an IP address nor a prefix"))?;
    if inner.is_v4 != outer.is_v4 {
        return Err(Fault::new("the arguments must both be IPv4, or both IPv6"));
    }
    Ok((outer.first <= inner.first && inner.last() <= outer.last()).into())
}

fn cidrhost(call: &Call) -> Outcome {
    let (network, mut number) = (network(call)?, call.big_integer(1)?);
    if number.sign() == Sign::Minus {
        number += BigInt::from(1) << network.host_bits;
    }
    let host = fitting(number, network.host_bits)
        .ok_or_else(|| Fault::at(1, "the network has no host of this number"))?;
    Ok(network.address(network.first | host).to_string().into())
}

fn cidrnetmask(call: &Call) -> Outcome {
    let network = network(call)?;
    if !network.is_v4 {
        return Err(Fault::at(0, "only IPv4 has netmasks"));
    }
    Ok(network.address(!ones(network.host_bits)).to_string().into())
}

fn cidrsubnet(call: &Call) -> Outcome {
    let network = network(call)?;
    let host_bits = remaining_bits(call, network, 1)?;
    let number = fitting(call.big_integer(2)?, network.host_bits - host_bits)
        .ok_or_else(|| Fault::at(2, "the added bits cannot hold this number"))?;
    let first = network.first | number.unbounded_shl(host_bits);
    Ok(Network { first, host_bits, ..network }.to_string().into())
}

fn cidrsubnets(call: &Call) -> Outcome {
    let network = network(call)?;
    let mut free = Some(network.first);
    let allocate = |at: usize| {
        if !(1..=32).contains(&call.integer(at)?) {
            return Err(Fault::at(at, "must be from 1 to 32"));
        }
        let host_bits = remaining_bits(call, network, at)?;
        let first = (free.and_then(|free| free.checked_next_multiple_of(1 << host_bits)))
            .filter(|first| *first <= network.last())
            .ok_or_else(|| Fault::at(at, "the network has no room left for this subnet"))?;
        let subnet = Network { first, host_bits, ..network };
        free = subnet.last().checked_add(1);
        Ok(subnet.to_string().into())
    };
    let subnets = (1..call.arguments.len()).map(allocate).collect::<Outcome<Vec<_>>>()?;
    Ok(Value::list(Type::String, subnets))
}
