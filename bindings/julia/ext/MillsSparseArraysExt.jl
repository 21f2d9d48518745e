"Sparse matrices stay sparse in a penalised path."
module MillsSparseArraysExt

using Mills: Mills, C
using SparseArrays: AbstractSparseMatrixCSC, getcolptr, nonzeros, rowvals

function Mills.sparse_view(x::AbstractSparseMatrixCSC, names)::Mills.View{C.mills_sparse}
    Index = eltype(rowvals(x)) === Int32 ? Int32 : Int64
    values = Mills.numbers(:x, nonzeros(x))
    rows, starts = convert(Vector{Index}, rowvals(x)), convert(Vector{Index}, getcolptr(x))
    pointers, owner = Mills.c_names(names)
    view = C.mills_sparse(
        pointer(values),
        pointer(rows),
        pointer(starts),
        size(x)...,
        sizeof(Index),
        1,
        pointers,
    )
    return Mills.View(Ref(view), (values, rows, starts, owner))
end

end
