# ROC curves.

"A ROC curve. It draws itself."
struct Roc
    handle::Handle{C.mills_roc}
end

"""
    roc_curve(y, score; weights, level)

The ROC curve of a `score` for a `y` of zeros and ones. A higher score points to 1.
"""
function roc_curve(y, score; keywords...)::Roc
    handle = compute(
        C.mills_roc,
        C.mills_roc_curve,
        Keywords(keywords),
        vector(:y, y),
        vector(:score, score),
    )
    handle.ballast = Vector{UInt8}(undef, 24 * length(y))
    return Roc(handle)
end

Base.show(io::IO, roc::Roc) = print(io, "Mills.Roc(auc = $(round(auc(roc); digits = 4)))")
Base.show(io::IO, mime::MIME"text/plain", roc::Roc) = show(io, mime, statistics(roc))

"The area under a ROC curve. It is never flipped to exceed a half."
auc(roc::Roc)::Float64 = C.mills_roc_auc(roc.handle)

"DeLong's standard error of that."
auc_se(roc::Roc)::Float64 = C.mills_roc_auc_se(roc.handle)

statistics(roc::Roc)::Table = table_of(C.mills_roc_statistics, roc.handle)
statistic(roc::Roc, name::Union{Symbol, AbstractString})::Float64 =
    C.mills_table_get(make(C.mills_table, C.mills_roc_statistics, roc.handle), name, "value")

"The sensitivity, the specificity and the precision at every threshold."
thresholds(roc::Roc)::Table = table_of(C.mills_roc_table, roc.handle)

"The confusion table when a score at `threshold` or above predicts 1."
confusion(roc::Roc, threshold::Real)::Table = table_of(C.mills_roc_confusion, roc.handle, threshold)

"The [`confusion`](@ref) table with the greatest sensitivity plus specificity."
youden(roc::Roc)::Table = table_of(C.mills_roc_youden, roc.handle)

"The [`confusion`](@ref) table with the least total cost, given that of each kind of error."
cheapest(roc::Roc; false_positive::Real, false_negative::Real)::Table =
    table_of(C.mills_roc_cheapest, roc.handle, false_positive, false_negative)

"DeLong's test that two scores for `y` have equal areas."
function roc_test(y, first, second; keywords...)::Table
    views = (vector(:y, y), vector(:first, first), vector(:second, second))
    return Table(compute(C.mills_table, C.mills_roc_test, Keywords(keywords), views...))
end
