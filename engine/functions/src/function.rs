//! What is the same in every call: counting and converting arguments, unknowns and marks.

use hullform_model::{Marks, Type, Value};

use crate::call::{Call, Fault, Outcome};
use crate::signature::{Kind, Parameter, Sees};
use crate::{CallError, Context, limits};

pub struct Function {
    name: &'static str,
    /// The last one repeats, if more arguments are allowed.
    parameters: &'static [Parameter],
    fewest: usize,
    most: Option<usize>,
    returns: Returns,
    pure: bool,
    body: fn(&Call) -> Outcome,
}

/// The type of the result when an unknown argument keeps the body from running.
#[derive(Clone, Copy)]
enum Returns {
    Always(Kind),
    Derived(fn(&Call) -> Outcome<Type>),
}

impl Function {
    pub(crate) const fn new(
        name: &'static str,
        parameters: &'static [Parameter],
        returns: Kind,
        body: fn(&Call) -> Outcome,
    ) -> Self {
        let (count, returns) = (parameters.len(), Returns::Always(returns));
        Self { name, parameters, fewest: count, most: Some(count), returns, pure: true, body }
    }

    /// A function whose result has a type that depends on the arguments.
    pub(crate) const fn generic(
        name: &'static str,
        parameters: &'static [Parameter],
        returns: fn(&Call) -> Outcome<Type>,
        body: fn(&Call) -> Outcome,
    ) -> Self {
        Self { returns: Returns::Derived(returns), ..Self::new(name, parameters, Kind::Any, body) }
    }

    /// The parameters after the first `fewest` may be left out.
    pub(crate) const fn optional_after(self, fewest: usize) -> Self {
        Self { fewest, ..self }
    }

    /// Takes `fewest` arguments, or any number more.
    pub(crate) const fn at_least(self, fewest: usize) -> Self {
        Self { fewest, most: None, ..self }
    }

    /// The result differs from call to call, so no plan can know it.
    pub(crate) const fn impure(self) -> Self {
        Self { pure: false, ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// Checks and converts the arguments, and spreads unknowns and marks to the result.
    pub fn call(&self, arguments: Vec<Value>, context: &dyn Context) -> Result<Value, CallError> {
        self.run(&arguments, context).map_err(|fault| fault.censored(&arguments))
    }

    fn run(&self, written: &[Value], context: &dyn Context) -> Outcome {
        self.check_count(written.len())?;
        let parameters = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        let mut arguments = Vec::with_capacity(written.len());
        let mut marks = Marks::NONE;
        let mut can_run = self.pure || context.is_applying();
        for (at, (argument, parameter)) in written.iter().zip(parameters).enumerate() {
            if argument.is_null() && !parameter.nullable {
                return Err(Fault::at(at, "must not be null"));
            }
            let argument = argument.convert(&parameter.kind.ty()).map_err(Fault::unfit(at))?;
            can_run &= match parameter.unknowns {
                Sees::Nowhere => argument.is_wholly_known(),
                Sees::Inside => !argument.is_unknown(),
                Sees::Anywhere => true,
            };
            arguments.push(lift_marks(argument, parameter.marks, &mut marks));
        }
        let call = Call { arguments, context };
        let result = match self.returns {
            _ if can_run => (self.body)(&call)?,
            Returns::Always(Kind::Any) => Value::unknown(Type::Dynamic),
            Returns::Always(kind) => Value::unknown(kind.ty()).never_null(),
            Returns::Derived(derive) => Value::unknown(derive(&call)?),
        };
        limits::check_text(result.as_str().map_or(0, str::len))?;
        Ok(result.marked(&marks))
    }

    fn check_count(&self, given: usize) -> Outcome<()> {
        let surplus = self.most.filter(|most| given > *most);
        if given >= self.fewest && surplus.is_none() {
            return Ok(());
        }
        let (expected, last) = match self.most {
            None => (format!("at least {}", self.fewest), self.fewest),
            Some(most) if most == self.fewest => (most.to_string(), most),
            Some(most) => (format!("{} to {most}", self.fewest), most),
        };
        let plural = if last == 1 { "" } else { "s" };
        let message = format!("expected {expected} argument{plural}, found {given}");
        Err(match surplus {
            Some(first_extra) => Fault::at(first_extra, message),
            None => Fault::new(message),
        })
    }
}

/// Moves the marks that the body is not to see from `argument` to `lifted`.
fn lift_marks(argument: Value, sees: Sees, lifted: &mut Marks) -> Value {
    let (argument, marks) = match sees {
        Sees::Nowhere => (argument.clone().unmarked(), argument.deep_marks()),
        Sees::Inside => argument.take_marks(),
        Sees::Anywhere => (argument, Marks::NONE),
    };
    lifted.add(&marks);
    argument
}
