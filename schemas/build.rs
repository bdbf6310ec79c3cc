//! `include_dir!` does not notice a file that is added or removed, so cargo is told to.

fn main() {
    println!("cargo::rerun-if-changed=azure");
    println!("cargo::rerun-if-changed=kinds");
}
