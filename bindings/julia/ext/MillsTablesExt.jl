"Any table as regressors, and `Mills.Table` as a table."
module MillsTablesExt

using Mills: Mills, Table
using Tables: Tables

Tables.istable(::Type{Table})::Bool = true
Tables.columnaccess(::Type{Table})::Bool = true
Tables.columns(table::Table)::Table = table

"The columns of any table as properties, with no type that grows with their number."
struct Properties
    columns::Any
end

Base.propertynames(own::Properties, ::Bool = false) = Tables.columnnames(getfield(own, :columns))
Base.getproperty(own::Properties, name::Symbol) = Tables.getcolumn(getfield(own, :columns), name)

Mills.column_table(table)::Union{Nothing, Properties} =
    Tables.istable(table) ? Properties(Tables.columns(table)) : nothing

end
