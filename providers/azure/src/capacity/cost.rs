//! The least and the most that a fleet costs in a month.

use hullform_model::forecast::{Amount, Estimate, Range};
use hullform_model::provider::machines::{Fleet, Priority, Sizes};
use hullform_schemas::sizes::SizeName;

use super::prices::Prices;

/// One size that the fleet may use, in cents a month.
struct Choice {
    vcpus: Option<u64>,
    cheapest: Option<u64>,
    dearest: Option<u64>,
}

pub(super) fn estimate(fleet: &Fleet, prices: &Prices) -> Estimate {
    let mut choices = choices(fleet, prices);
    let had_choices = !choices.is_empty();
    choices.retain(|choice| {
        choice.vcpus.zip(fleet.most_vcpus).is_none_or(|(own, limit)| own <= limit)
    });
    // One size that is not known makes the extreme of them all unknown.
    let all = |figure: fn(&Choice) -> Option<u64>| {
        choices.iter().map(figure).collect::<Option<Vec<_>>>().unwrap_or_default()
    };
    let most = match (fleet.most_vcpus, all(|it| it.vcpus).into_iter().min()) {
        (Some(limit), Some(smallest)) => fleet.most.at_most(limit / smallest),
        (Some(_), None) if had_choices && choices.is_empty() => 0.into(),
        (Some(limit), None) if limit == 0 || fleet.most.exact().is_some() => {
            fleet.most.at_most(limit)
        }
        (Some(_), None) => Amount::UNKNOWN,
        (None, _) => fleet.most,
    };
    let by_count = most.times(all(|it| it.dearest).into_iter().max());
    // A limit on vCPUs is dearest when it is spent on the size whose vCPUs cost most.
    let spent_on = |choice: &Choice| {
        Some(choice.dearest?.saturating_mul(fleet.most_vcpus?).div_ceil(choice.vcpus?))
    };
    let by_vcpus = choices
        .iter()
        .map(spent_on)
        .collect::<Option<Vec<_>>>()
        .and_then(|all| all.into_iter().max());
    Estimate {
        machines: describe(fleet),
        nodes: Range { least: fleet.least, most },
        monthly: Range {
            least: fleet.least.times(all(|it| it.cheapest).into_iter().min()),
            most: by_vcpus.into_iter().fold(by_count, Amount::at_most),
        },
    }
}

fn choices(fleet: &Fleet, prices: &Prices) -> Vec<Choice> {
    let names: Vec<&String> = match &fleet.sizes {
        Sizes::Named(names) => names.iter().collect(),
        sizes => prices.0.keys().filter(|size| sizes.admit(size)).collect(),
    };
    let choice = |name: &String| {
        let listed = prices
            .0
            .iter()
            .filter(|(size, _)| size.eq_ignore_ascii_case(name))
            .flat_map(|(_, prices)| prices);
        let listed: Vec<_> = listed.filter(|price| price.is_windows == fleet.is_windows).collect();
        let price = |is_spot| {
            listed.iter().filter(|it| it.is_spot == is_spot).map(|it| it.monthly_cents).min()
        };
        let (cheapest, dearest) = match fleet.priority {
            Priority::Regular => (price(false), price(false)),
            Priority::Spot => (price(true), price(true)),
            Priority::Either => (price(true).or(price(false)), price(false)),
        };
        Choice { vcpus: SizeName::parse(name).map(|name| name.vcpus), cheapest, dearest }
    };
    // Of the sizes that a rule admits, one with no price is not on offer in this way.
    let is_named = matches!(fleet.sizes, Sizes::Named(_));
    names.into_iter().map(choice).filter(|choice| is_named || choice.dearest.is_some()).collect()
}

fn describe(fleet: &Fleet) -> String {
    let sizes = match &fleet.sizes {
        Sizes::Named(names) if (1..=3).contains(&names.len()) => names.join(" or "),
        Sizes::Named(names) => format!("any of {} sizes", names.len()),
        Sizes::Matching(_) => "any size that it allows".to_owned(),
        Sizes::Unknown => "a size known after apply".to_owned(),
    };
    match fleet.priority {
        Priority::Regular => sizes,
        Priority::Spot => format!("{sizes}, spot"),
        Priority::Either => format!("{sizes}, spot or not"),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::prices::Price;
    use super::*;

    fn monthly(fleet: &Fleet) -> (Amount, Amount) {
        let price = |is_spot, monthly_cents| Price { is_spot, is_windows: false, monthly_cents };
        let prices = [("D4s_v5", 100), ("D8s_v5", 200), ("NC24ads_A100_v4", 3000)];
        let prices = prices.map(|(size, cents)| {
            (format!("Standard_{size}"), vec![price(false, cents), price(true, cents / 5)])
        });
        let Range { least, most } = estimate(fleet, &Prices(prices.into())).monthly;
        (least, most)
    }

    #[test]
    fn a_limit_on_vcpus_is_spent_on_the_dearest_size_that_fits_it() {
        let any = Fleet {
            sizes: Sizes::Matching(Arc::new(|_| true)),
            ..Fleet::of(None, 0.into(), Amount::UNBOUNDED)
        };
        assert_eq!(monthly(&any), (0.into(), Amount::UNBOUNDED));
        assert_eq!(monthly(&Fleet { most_vcpus: Some(16), ..any.clone() }), (0.into(), 400.into()));
        assert_eq!(
            monthly(&Fleet { most_vcpus: Some(48), ..any.clone() }),
            (0.into(), 6000.into())
        );
        assert_eq!(monthly(&Fleet { most_vcpus: Some(0), ..any }), (0.into(), 0.into()));
    }

    #[test]
    fn spot_is_cheaper_and_no_price_is_not_free() {
        let two = |size, priority| {
            monthly(&Fleet { priority, ..Fleet::of(Some(size), 2.into(), 2.into()) })
        };
        assert_eq!(two("standard_d4s_v5", Priority::Spot), (40.into(), 40.into()));
        assert_eq!(two("Standard_D4s_v5", Priority::Either), (40.into(), 200.into()));
        assert_eq!(two("Standard_D4s_v9", Priority::Regular), (Amount::UNKNOWN, Amount::UNKNOWN));
    }
}
