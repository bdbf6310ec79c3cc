//! A plan's machines, quota and cost. A figure that is not known is a word, and never a number.

use hullform_model::forecast::{Amount, Estimate, Forecast, Range, Rest};
use hullform_model::plan::Plan;
use hullform_model::{Json, Value};
use serde_json::json;

pub(super) fn forecast(forecast: &Forecast, plan: &Plan) -> Value {
    let estimate = |Estimate { machines, nodes, monthly }: &Estimate| json!({"machines": machines, "nodes": range(*nodes), "monthly_cents": range(*monthly)});
    let fleets = forecast.fleets.iter().map(|line| {
        let (before, after) =
            (line.before.as_ref().map(estimate), line.after.as_ref().map(estimate));
        json!({"address": line.address.to_string(), "before": before, "after": after})
    });
    let quotas = forecast.quotas.iter().map(|line| {
        json!({
            "region": line.region,
            "name": line.name,
            "limit": line.limit,
            "used": line.used,
            "needed": range(line.needed),
        })
    });
    let (before, after) = forecast.monthly();
    Value::from_json(&json!({
        "fleets": fleets.collect::<Json>(),
        "quotas": quotas.collect::<Json>(),
        "monthly_cents": {"before": range(before), "after": range(after)},
        "prices_are_made_up": plan.environment.is_some(),
        "unchecked": forecast.unchecked,
    }))
}

fn range(Range { least, most }: Range) -> Json {
    let amount = |amount: Amount| match amount.rest {
        Rest::Nothing => json!(amount.known),
        Rest::Unknown => json!("unknown"),
        Rest::Unbounded => json!("unbounded"),
    };
    json!({"least": amount(least), "most": amount(most)})
}
