//! Function calls, and what functions may ask of the evaluator.

use std::io;
use std::sync::Arc;

use hullform_functions::{Context, Function};
use hullform_model::provider::Functions;
use hullform_model::{Diagnostic, Span, Type, Value};

use super::{Evaluated, Evaluator};
use crate::source::position;
use crate::syntax::{Expr, Name, Text, parse_template};
use crate::world::{Setting, Stage};

const MAX_TEMPLATE_DEPTH: usize = 128;

enum Callee {
    Try,
    Can,
    Builtin(&'static Function),
}

pub(crate) fn check_function(name: &Name) -> Evaluated<()> {
    find(name).map(drop)
}

fn find(name: &Name) -> Evaluated<Callee> {
    let plain = name.text.strip_prefix("core::").unwrap_or(&name.text);
    match plain {
        "try" => return Ok(Callee::Try),
        "can" => return Ok(Callee::Can),
        _ => {}
    }
    hullform_functions::find(plain).map(Callee::Builtin).ok_or_else(|| {
        let error = Diagnostic::error("unknown function").at(name.span);
        if plain.starts_with("provider::") {
            let known = || hullform_functions::names().filter(|f| f.starts_with("provider::"));
            return error
                .detail(format!("Hullform has no provider-defined function `{plain}`."))
                .hint(format!("it has {}", known().collect::<Vec<_>>().join(", ")))
                .suggest(plain, known());
        }
        error
            .detail(format!("There is no function `{plain}`."))
            .suggest(plain, hullform_functions::names().chain(["try", "can"]))
    })
}

impl Evaluator<'_> {
    pub(super) fn call(&self, name: &Name, arguments: &[Expr], expand_last: bool) -> Evaluated {
        let setting = self.setting.ok_or_else(|| {
            Diagnostic::error("function calls are not allowed here")
                .detail("This must be a constant.")
        })?;
        let failed = |detail: String| {
            Diagnostic::error(format!("call to `{}` failed", name.text)).detail(detail)
        };
        let function = match (find(name)?, arguments) {
            (Callee::Builtin(function), _) => function,
            (Callee::Try, [_, ..]) if !expand_last => return self.first_success(arguments),
            (Callee::Can, [argument]) if !expand_last => return Ok(self.succeeds(argument)),
            (Callee::Try, _) => return Err(failed("It takes one or more expressions.".into())),
            (Callee::Can, _) => return Err(failed("It takes one expression.".into())),
        };
        let mut values = self.eval_all(arguments)?;
        if let Some(last) = values.pop_if(|_| expand_last) {
            match last.items() {
                Some(items) => values.extend(items.iter().map(|v| v.clone().marked(last.marks()))),
                None if last.is_unknown() => {
                    let mut marks = last.marks().clone();
                    values.iter().for_each(|value| marks.add(&value.deep_marks()));
                    return Ok(Value::unknown_marked(Type::Dynamic, &marks));
                }
                None => {
                    return Err(failed("The argument before ... must be a list or set.".into()));
                }
            }
        }
        let context = Call {
            setting,
            span: Some(name.span),
            template_depth: self.template_depth,
            iterations: self.iterations,
        };
        function.call(values, &context).map_err(|error| {
            let blamed = error.argument.and_then(|at| arguments.get(at).or(arguments.last()));
            failed(error.message).or_at(blamed.map(|argument| argument.span))
        })
    }

    /// `try`. A value with unknowns in it might still fail once they are known.
    fn first_success(&self, alternatives: &[Expr]) -> Evaluated {
        let mut failures = Vec::new();
        for alternative in alternatives {
            match self.eval(alternative) {
                Ok(value) if value.is_wholly_known() => return Ok(value),
                Ok(value) => return Ok(Value::unknown_marked(Type::Dynamic, &value.deep_marks())),
                Err(failure) => failures.push((alternative.span, failure)),
            }
        }
        let error = Diagnostic::error("call to `try` failed").detail("No expression succeeded.");
        Err(failures.into_iter().fold(error, |error, (span, failure)| {
            error.related(failure.span.unwrap_or(span), failure.to_string())
        }))
    }

    /// `can`.
    fn succeeds(&self, expr: &Expr) -> Value {
        match self.eval(expr) {
            Ok(value) if !value.is_wholly_known() => Value::unknown(Type::Bool),
            outcome => outcome.is_ok().into(),
        }
    }
}

impl Functions for Setting {
    fn call(&self, name: &str, arguments: Vec<Value>) -> Evaluated {
        let function = hullform_functions::find(name)
            .ok_or_else(|| Diagnostic::error("unknown function").detail(name))?;
        let context = Call {
            setting: self,
            span: None,
            template_depth: 0,
            iterations: Evaluator::CONSTANT.iterations,
        };
        function.call(arguments, &context).map_err(|error| {
            Diagnostic::error(format!("call to `{name}` failed")).detail(error.message)
        })
    }
}

struct Call<'a> {
    setting: &'a Setting,
    span: Option<Span>,
    template_depth: usize,
    iterations: usize,
}

impl Context for Call<'_> {
    fn read_file(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.setting.files.read(path, self.span)
    }

    fn file_exists(&self, path: &str) -> io::Result<bool> {
        self.setting.files.is_file(path)
    }

    fn list_files(&self, folder: &str) -> io::Result<Vec<String>> {
        self.setting.files.walk(folder)
    }

    fn working_dir(&self) -> &str {
        &self.setting.places.root
    }

    fn home_dir(&self) -> Option<&str> {
        self.setting.places.home.as_deref()
    }

    fn plan_time(&self) -> Option<&str> {
        self.setting.plan_time.as_deref()
    }

    fn is_applying(&self) -> bool {
        self.setting.stage == Stage::Apply
    }

    /// A template is no loaded source, so an error names its place in words.
    fn render(&self, name: &str, text: &str, variables: &Value) -> Evaluated {
        if self.template_depth >= MAX_TEMPLATE_DEPTH {
            return Err(Diagnostic::error(format!(
                "templates nest over {MAX_TEMPLATE_DEPTH} deep"
            )));
        }
        let names: Vec<(Arc<str>, Value)> = (variables.entries().into_iter().flatten())
            .map(|(name, value)| (name.as_str().into(), value.clone().marked(variables.marks())))
            .collect();
        let evaluator = Evaluator {
            setting: Some(self.setting),
            template_depth: self.template_depth + 1,
            iterations: self.iterations,
            ..Evaluator::CONSTANT
        };
        parse_template(Text::whole_file(u32::MAX, text))
            .and_then(|template| evaluator.binding(&names, |inner| inner.eval(&template)))
            .map_err(|error| {
                let (line, column) =
                    position(text, error.span.map_or(0, |span| span.start as usize));
                let place = format!("{name}:{line}:{column}");
                // A template that includes itself would otherwise repeat its place at each level.
                let nested = error.detail.contains(&place);
                Diagnostic::error(if nested {
                    error.detail.clone()
                } else {
                    format!("{place}: {error}")
                })
            })
    }
}
