import { useAction } from "../api/action.ts";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Badge } from "../ui/labels.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { useStored } from "../ui/stored.ts";
import { Byline } from "./byline.tsx";
import { useReview } from "./context.ts";
import type { Question } from "./model.ts";

export function Questions() {
  const { proposal, revision } = useReview();
  const form = useOptionalDraft(`question:${proposal.id}`);
  const [blocking, setBlocking] = useStored(`blocking:${proposal.id}`, true);
  const ask = useAction("ask", proposal.id, () => {
    form.finish();
    setBlocking(undefined);
  });

  return (
    <Section
      title="Questions"
      aside={
        <Button look="quiet" onClick={form.open}>
          Ask
        </Button>
      }
    >
      {proposal.questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {form.isOpen && (
        <Composer
          draft={form.draft}
          label="Question"
          submitLabel="Send"
          action={ask}
          onSubmit={(message) => ask.run({ proposal: revision.id, message, advisory: !blocking })}
          onClose={form.close}
        >
          <label className="choice">
            <input type="checkbox" checked={blocking} onChange={() => setBlocking(!blocking)} />
            Blocking
          </label>
        </Composer>
      )}
    </Section>
  );
}

function QuestionCard({ question }: { question: Question }) {
  const { id, status, blocking, answers } = question;
  const form = useOptionalDraft(`answer:${useReview().proposal.id}:${id}`);
  const answer = useAction("answer", id, form.finish);
  const replaces = answers.filter(({ replaced }) => !replaced).map((each) => each.id);
  const verb = ["Answer", "Replace the answer"][replaces.length] ?? "Replace these answers";

  return (
    <article className="thread">
      <div className="remark">
        <Byline of={question}>
          {status === "answered" && <Badge tone="good">Answered</Badge>}
          {status === "ambiguous" && <Badge tone="warn">Answers compete</Badge>}
          {status === "open" && (
            <Badge tone={blocking ? "warn" : "neutral"}>{blocking ? "Blocking" : "Advisory"}</Badge>
          )}
        </Byline>
        <Markdown text={question.body} />
      </div>
      {answers.map((each) => (
        <div key={each.id} className="remark" data-replaced={each.replaced}>
          <Byline of={each}>{each.replaced && <Badge>Replaced</Badge>}</Byline>
          <Markdown text={each.body} />
        </div>
      ))}
      <div className="thread-foot">
        {form.isOpen ? (
          <Composer
            draft={form.draft}
            label="Answer"
            submitLabel={verb}
            action={answer}
            onSubmit={(message) => answer.run({ question: id, message, replaces })}
            onClose={form.close}
          />
        ) : (
          <Button look={status === "answered" ? "quiet" : "plain"} onClick={form.open}>
            {verb}
          </Button>
        )}
      </div>
    </article>
  );
}
