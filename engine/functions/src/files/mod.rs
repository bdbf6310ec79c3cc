//! Files, their names, and templates.

mod glob;
mod path;

use std::io::{self, ErrorKind};
use std::sync::Arc;

use hullform_model::address::is_identifier;
use hullform_model::{Type, Value};

use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::encoding::to_base64;
use crate::signature::{CONTAINER, Kind, STRING};
use crate::string::unary;

pub(crate) const FUNCTIONS: &[Function] = &[
    unary("abspath", |call| Ok(path::absolute(call.context.working_dir(), call.text(0)).into())),
    unary("basename", |call| Ok(path::base(call.text(0)).into())),
    unary("dirname", |call| Ok(path::parent(call.text(0)).into())),
    unary("pathexpand", |call| Ok(expand_home(call)?.into())),
    unary("file", |call| Ok(read_text(call)?.into())),
    unary("filebase64", |call| Ok(to_base64(read(call)?))),
    Function::new("fileexists", &[STRING], Kind::Bool, fileexists),
    Function::new("fileset", &[STRING, STRING], Kind::Set(&Kind::String), fileset),
    Function::new("templatefile", &[STRING, CONTAINER], Kind::Any, templatefile),
    Function::new("templatestring", &[STRING, CONTAINER], Kind::Any, templatestring),
];

fn expand_home(call: &Call) -> Outcome<String> {
    let Some(rest) = call.text(0).strip_prefix('~') else { return Ok(call.text(0).to_owned()) };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(call.reject(0, "`~` cannot name another user's home folder"));
    }
    let home = call.context.home_dir().ok_or_else(|| Fault::at(0, "there is no home folder"))?;
    Ok(path::clean(&format!("{home}/{rest}")))
}

fn unreadable(call: &Call, error: &io::Error) -> Fault {
    match error.kind() {
        ErrorKind::NotFound => call.reject(0, "no such file exists before the run starts"),
        _ => Fault::at(0, "cannot read").because(format!("{:?}: {error}", call.text(0))),
    }
}

/// The bytes of the file that the first argument names.
pub(crate) fn read(call: &Call) -> Outcome<Arc<[u8]>> {
    let path = path::clean(&expand_home(call)?);
    call.context.read_file(&path).map_err(|error| unreadable(call, &error))
}

/// A UTF-8 byte-order mark stays, as in Terraform.
fn read_text(call: &Call) -> Outcome<String> {
    let bytes = read(call)?;
    let problem = match *bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "the file is UTF-16; save it as UTF-8",
        _ => "the file is not UTF-8; `filebase64` reads any bytes",
    };
    str::from_utf8(&bytes).map(str::to_owned).map_err(|_| call.reject(0, problem))
}

fn fileexists(call: &Call) -> Outcome {
    let exists = call.context.file_exists(&path::clean(&expand_home(call)?));
    Ok(exists.map_err(|error| unreadable(call, &error))?.into())
}

fn fileset(call: &Call) -> Outcome {
    let pattern = path::clean(call.text(1).trim_start_matches('/'));
    let (start, wild) = glob::split(&pattern);
    let matcher = glob::compile(wild).ok_or_else(|| call.reject(1, "invalid pattern"))?;
    let root = path::absolute(call.context.working_dir(), call.text(0));
    let folder = path::absolute(&root, start);
    let files = match call.context.list_files(&folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        files => files.map_err(|error| Fault::new("cannot list the files").because(error))?,
    };
    let matching = files.iter().filter(|file| matcher.is_match(file));
    let names = matching.map(|file| path::relative(&root, &path::absolute(&folder, file)).into());
    Ok(Value::set(Type::String, names))
}

/// As in Terraform, a marked variable marks the result even if the template never uses it.
fn templatefile(call: &Call) -> Outcome {
    Ok(render(call, call.text(0), &read_text(call)?)?.marked(&call[1].deep_marks()))
}

fn templatestring(call: &Call) -> Outcome {
    render(call, "<template>", call.text(0))
}

fn render(call: &Call, name: &str, text: &str) -> Outcome {
    let variables = call[1].entries().ok_or_else(|| call.mismatch(1, "a map or an object"))?;
    if let Some(key) = variables.keys().find(|key| !is_identifier(key)) {
        return Err(Fault::at(1, "a key cannot be the name of a variable").quoting(key));
    }
    (call.context.render(name, text, &call[1]))
        .map_err(|problem| Fault::at(0, "cannot render the template").because(problem))
}
