//! Lists the files of `examples/`, for `hullform new` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const EXTENSIONS: [&str; 4] = ["tf", "tfvars", "md", "yaml"];
/// Running an example in place leaves these beside it, and they must not ship.
const LEFT_BY_A_RUN: [&str; 3] = [".hullform", "hullform.state", "terraform.tfvars"];

fn main() -> Result<(), Box<dyn Error>> {
    let examples = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../examples");
    println!("cargo::rerun-if-changed={}", examples.display());
    let list = format!("&[{}]", entries(&examples, "")?);
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), list)?)
}

fn entries(folder: &Path, prefix: &str) -> io::Result<String> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !LEFT_BY_A_RUN.iter().any(|name| path.ends_with(name)));
    paths.sort();
    let mut list = String::new();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if let Some(inner) = as_folder(&path) {
            list += &entries(&inner, &format!("{name}/"))?;
        } else if EXTENSIONS.iter().any(|it| path.extension().is_some_and(|own| own == *it)) {
            list += &format!("({name:?}, include_str!({path:?})),");
        }
    }
    Ok(list)
}

/// On Windows, git checks a symbolic link out as a file that holds its target.
fn as_folder(path: &Path) -> Option<PathBuf> {
    let target = fs::read_to_string(path).ok().filter(|text| text.starts_with("../"));
    let folder = target.map_or(path.to_owned(), |target| path.with_file_name(target));
    folder.is_dir().then_some(folder)
}
