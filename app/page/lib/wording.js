// The API's messages end in advice for programs, about routes and headers. The page gives its own.

const ADVICE = {
  unauthorized: "Check it, and enter it again.",
  model_not_found: "Choose another model.",
  alias_not_found: "It may have been removed.",
  corpus_not_found: "It may have been deleted.",
  job_not_found: "It may have been deleted.",
  list_not_found: "Choose another list.",
  no_earlier_model: "",
  ambiguous_field: "Choose the column:",
};

/** Names that a message quotes are skipped, since they may hold full stops of their own. */
export const firstSentence = (message) => message.match(/^(?:(?<!\w)'[^']*'|.)*?\.(?= |$)/s)?.[0] ?? message;

export const inPageWords = ({ code, message }) =>
  code in ADVICE ? `${firstSentence(message)} ${ADVICE[code]}` : message;
