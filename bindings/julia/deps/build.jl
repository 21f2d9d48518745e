# Chooses the library for this package: an installed one, or else one that cargo builds.

using LibGit2: LibGit2
using TOML: TOML

include(joinpath(@__DIR__, "..", "src", "library.jl"))

const PACKAGE = TOML.parsefile(joinpath(@__DIR__, "..", "Project.toml"))

function refuse(reason::String)
    return error("""
                 Mills needs its library, $(C.FILE), and $reason. Do one of these:
                   - install Rust 1.100 or later (https://rustup.rs) and a C compiler;
                   - run `make install` in the mills repository;
                   - set MILLS_LIBRARY to the path of $(C.FILE).
                 Then run `import Pkg; Pkg.build("Mills")`.
                 """)
end

"The library that pkg-config knows of, if any."
function configured()::Vector{String}
    Sys.which("pkg-config") !== nothing && success(`pkg-config mills`) || return String[]
    return [
        joinpath(only(Base.shell_split(readchomp(`pkg-config --variable=libdir mills`))), C.FILE),
    ]
end

"What Pkg recorded of this package. A build runs in an environment whose manifest repeats that."
function record()::Dict{String, Any}
    manifest = TOML.parsefile(joinpath(dirname(Base.active_project()), "Manifest.toml"))
    return only(filter(entry -> entry["uuid"] == PACKAGE["uuid"], manifest["deps"]["Mills"]))
end

"""
The newest commit up to the recorded revision that holds this very package. A branch may have moved.
"""
function matching_commit(repository::LibGit2.GitRepo, entry::Dict{String, Any})::String
    revision = entry["repo-rev"]
    is_branch = LibGit2.lookup_branch(repository, "origin/$revision", true) !== nothing
    newest =
        LibGit2.GitObject(repository, (is_branch ? "origin/$revision" : revision) * "^{commit}")
    walker = LibGit2.GitRevWalker(repository)
    for id in LibGit2.map((id, _) -> id, walker; oid = LibGit2.GitHash(newest))
        folder = LibGit2.revparseid(repository, "$id:$(rstrip(entry["repo-subdir"], '/'))")
        string(folder) == entry["git-tree-sha1"] && return string(id)
    end
    return refuse("$(entry["repo-url"]) no longer holds the source of this version at $revision")
end

"""
Puts the source that matches this package in `folder`. Pkg checks out the package's own folder
alone.
"""
function fetch_source(folder::String)::String
    entry = record()
    haskey(entry, "repo-url") || refuse("Pkg has no record of where its source is")
    repository = LibGit2.clone(entry["repo-url"], folder)
    LibGit2.checkout!(repository, matching_commit(repository, entry); force = true)
    close(repository)
    return folder
end

"Builds the library, and returns its path."
function build(source::String)::String
    target = joinpath(source, "target")
    run(Cmd(`$(cargo()) build --release --locked --target-dir $target`; dir = source))
    return joinpath(target, "release", C.FILE)
end

"An editor may have started Julia without rustup's folder on its PATH."
function cargo()::String
    home = get(ENV, "CARGO_HOME", joinpath(homedir(), ".cargo"))
    return @something Sys.which("cargo") Sys.which(joinpath(home, "bin", "cargo")) refuse(
        "found neither that nor cargo",
    )
end

function choose()::String
    requested = C.requested()
    requested === nothing || return requested
    isfile(joinpath(C.CHECKOUT, "include", "mills.h")) && return build(C.CHECKOUT)
    installed = C.usable([C.installed(); configured()])
    installed === nothing || return installed
    cargo()
    mktempdir(folder -> cp(build(fetch_source(folder)), joinpath(@__DIR__, C.FILE); force = true))
    return C.FILE
end

write(C.RECORD, choose())
