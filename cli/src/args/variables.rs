//! `-var` and `-var-file`.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use hullform_lang::inputs::Input;

/// In the order in which they were given, since the last one wins.
#[derive(Default)]
pub(crate) struct VariableArgs(pub(crate) Vec<Input>);

impl Args for VariableArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        command
            .arg(flag("var").value_name("NAME=VALUE").help("Set a variable"))
            .arg(flag("var-file").value_name("FILE").help("Set variables from a file"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for VariableArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name| {
            let positions = matches.indices_of(name).into_iter().flatten();
            positions.zip(matches.get_many::<String>(name).into_iter().flatten())
        };
        let mut inputs: Vec<_> =
            given("var-file").map(|(at, path)| (at, Input::File(path.clone()))).collect();
        for (at, assignment) in given("var") {
            // The text is not quoted back, as it may be a secret.
            let malformed =
                || clap::Error::raw(clap::error::ErrorKind::InvalidValue, "-var takes NAME=VALUE");
            let (name, text) = assignment.split_once('=').ok_or_else(malformed)?;
            inputs.push((at, Input::Flag { name: name.to_owned(), text: text.to_owned() }));
        }
        inputs.sort_by_key(|(at, _)| *at);
        Ok(Self(inputs.into_iter().map(|(_, input)| input).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
