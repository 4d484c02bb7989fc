<?xml version='1.0'?>
<job_info  xmlns:xsd="http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/qstat/qstat.xsd">
  <queue_info>
    <Queue-List>
      <name>all.q@vm</name>
      <qtype>BI</qtype>
      <slots_used>4</slots_used>
      <slots_resv>0</slots_resv>
      <slots_total>6</slots_total>
      <load_avg>0.46387</load_avg>
      <arch>lx-amd64</arch>
      <job_list state="running">
        <JB_job_number>12</JB_job_number>
        <JAT_prio>0.75000</JAT_prio>
        <JB_name>feat2_pre</JB_name>
        <JB_owner>alice</JB_owner>
        <state>r</state>
        <JAT_start_time>2026-12-25T14:38:16</JAT_start_time>
        <slots>1</slots>
      </job_list>
      <job_list state="running">
        <JB_job_number>13</JB_job_number>
        <JAT_prio>0.75000</JAT_prio>
        <JB_name>bedpostx</JB_name>
        <JB_owner>bob</JB_owner>
        <state>r</state>
        <JAT_start_time>2026-12-25T14:38:16</JAT_start_time>
        <slots>1</slots>
        <tasks>1</tasks>
      </job_list>
      <job_list state="running">
        <JB_job_number>13</JB_job_number>
        <JAT_prio>0.75000</JAT_prio>
        <JB_name>bedpostx</JB_name>
        <JB_owner>bob</JB_owner>
        <state>r</state>
        <JAT_start_time>2026-12-25T14:38:16</JAT_start_time>
        <slots>1</slots>
        <tasks>3</tasks>
      </job_list>
      <job_list state="running">
        <JB_job_number>13</JB_job_number>
        <JAT_prio>0.75000</JAT_prio>
        <JB_name>bedpostx</JB_name>
        <JB_owner>bob</JB_owner>
        <state>r</state>
        <JAT_start_time>2026-12-25T14:38:16</JAT_start_time>
        <slots>1</slots>
        <tasks>5</tasks>
      </job_list>
    </Queue-List>
    <Queue-List>
      <name>low.q@vm</name>
      <qtype>BI</qtype>
      <slots_used>0</slots_used>
      <slots_resv>0</slots_resv>
      <slots_total>6</slots_total>
      <load_avg>0.46387</load_avg>
      <arch>lx-amd64</arch>
      <state>d</state>
    </Queue-List>
  </queue_info>
  <job_info>
    <job_list state="pending">
      <JB_job_number>9</JB_job_number>
      <JAT_prio>0.75000</JAT_prio>
      <JB_name>feat5_stop_long_name</JB_name>
      <JB_owner>alice</JB_owner>
      <state>Eqw</state>
      <JB_submission_time>2026-12-25T14:38:14</JB_submission_time>
      <slots>1</slots>
    </job_list>
    <job_list state="pending">
      <JB_job_number>11</JB_job_number>
      <JAT_prio>0.75000</JAT_prio>
      <JB_name>bad_output</JB_name>
      <JB_owner>alice</JB_owner>
      <state>Eqw</state>
      <JB_submission_time>2026-12-25T14:38:14</JB_submission_time>
      <slots>1</slots>
    </job_list>
    <job_list state="pending">
      <JB_job_number>14</JB_job_number>
      <JAT_prio>0.25000</JAT_prio>
      <JB_name>disabled_queue</JB_name>
      <JB_owner>bob</JB_owner>
      <state>qw</state>
      <JB_submission_time>2026-12-25T14:38:15</JB_submission_time>
      <slots>1</slots>
    </job_list>
    <job_list state="pending">
      <JB_job_number>10</JB_job_number>
      <JAT_prio>0.00000</JAT_prio>
      <JB_name>feat3_film</JB_name>
      <JB_owner>alice</JB_owner>
      <state>hqw</state>
      <JB_submission_time>2026-12-25T14:38:14</JB_submission_time>
      <slots>1</slots>
    </job_list>
    <job_list state="pending">
      <JB_job_number>13</JB_job_number>
      <JAT_prio>0.00000</JAT_prio>
      <JB_name>bedpostx</JB_name>
      <JB_owner>bob</JB_owner>
      <state>qw</state>
      <JB_submission_time>2026-12-25T14:38:14</JB_submission_time>
      <slots>1</slots>
      <tasks>7-39:2</tasks>
    </job_list>
    <job_list state="pending">
      <JB_job_number>15</JB_job_number>
      <JAT_prio>0.00000</JAT_prio>
      <JB_name>held</JB_name>
      <JB_owner>bob</JB_owner>
      <state>hqw</state>
      <JB_submission_time>2026-12-25T14:38:15</JB_submission_time>
      <slots>1</slots>
    </job_list>
  </job_info>
</job_info>
