# Compiles a table of facts to C.
#
# A table is text with one tab between cells. Blank lines and lines that start with # are passed over. The first
# other line names the columns as FIELD:TYPE, and each line after it is a row. A cell that holds only - is empty.
# The last column, `source`, says where the row's facts come from. It must be filled in, and is not compiled.
#
#   type         C value                           when empty
#   text         a string                          NULL
#   number       a decimal or 0x number            0
#   flag         true for yes, false for no        false
#   version      a CuVersion                       unknown
#   words        strings, then NULL                only the NULL
#   numbers      guint values, then 0              only the 0
#   versions     CuVersion values, then unknown    only the unknown one
#   CU_PREFIX_   the enumerator CU_PREFIX_VALUE    0
#   id:CU_X_     a string, which also gives the row's own enumerator CU_X_VALUE
#
# With -v output=rows it prints one initializer for each row. With -v output=ids it prints the rows' enumerators.

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message >"/dev/stderr"
    exit 1
}

function c_string(text) {
    gsub(/[\\"?]/, "\\\\&", text)
    return "\"" text "\""
}

function c_enumerator(prefix, text) {
    gsub(/[^A-Za-z0-9]/, "_", text)
    return prefix toupper(text)
}

function c_number(text) {
    if (text !~ /^([1-9][0-9]*|0|0x[0-9a-f]+)$/)
        fail("'" text "' is not a number")
    return text
}

function c_version(text,    parts, count, i, list) {
    if (text !~ /^[0-9]+(\.[0-9]+)*$/)
        fail("'" text "' is not a version")
    count = split(text, parts, ".")
    for (i = 1; i <= count; i++)
        list = list (parts[i] + 0) ", "
    return "{{" list "}, " count "}"
}

function c_items(type, text,    words, count, i, list) {
    count = split(text, words, " ")
    for (i = 1; i <= count; i++)
        list = list c_value(type, words[i]) ", "
    return list
}

function c_value(type, text) {
    if (type == "words")
        return "(const char *const[]){" c_items("text", text) "NULL}"
    if (type == "numbers")
        return "(const guint[]){" c_items("number", text) "0}"
    if (type == "versions")
        return "(const CuVersion[]){" c_items("version", text) "{{0}, 0}}"
    if (type == "version")
        return text == "" ? "{{0}, 0}" : c_version(text)
    if (text == "")
        return type == "text" ? "NULL" : "0"
    if (type == "text" || type == "id")
        return c_string(text)
    if (type == "number")
        return c_number(text)
    if (type == "flag" && (text == "yes" || text == "no"))
        return text == "yes" ? "true" : "false"
    if (type ~ /^CU_/)
        return c_enumerator(type, text)
    fail("'" text "' does not fit a column of type " type)
}

function read_header(    i, parts) {
    if ($NF != "source")
        fail("the last column must be `source`")
    column_count = NF
    for (i = 1; i < NF; i++) {
        split($i, parts, ":")
        field[i] = parts[1]
        type_of[i] = parts[2]
        if (parts[2] == "id") {
            id_column = i
            id_prefix = parts[3]
        }
    }
}

function read_row(    i, row) {
    if (NF != column_count)
        fail("this row has " NF " cells, and the table has " column_count " columns")
    if ($NF == "" || $NF == "-")
        fail("this row names no source")
    for (i = 1; i < NF; i++)
        row = row "." field[i] " = " c_value(type_of[i], $i == "-" ? "" : $i) ", "
    if (output == "rows")
        print "{" row "},"
    else if (id_column)
        print c_enumerator(id_prefix, $id_column) ","
}

BEGIN { FS = "\t" }
{ sub(/\r$/, "") }
/^(#|$)/ { next }
!column_count { read_header(); next }
{ read_row() }
